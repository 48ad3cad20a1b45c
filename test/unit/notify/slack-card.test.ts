import fc from 'fast-check';
import { expect, it } from 'vitest';
import { literal } from '../../../src/notify/slack/blocks.ts';
import { eventNote, incidentCard } from '../../../src/notify/slack/card.ts';
import { anAlert, expectValidSlackMessage, wordsOf } from '../../support/alerts.ts';

const cardOf = (alert) => incidentCard(alert, { link: 'https://tracker.test/x', buttons: true });
const buttonsOf = (incident) =>
  cardOf(anAlert({}, incident)).blocks.find(({ type }) => type === 'actions')?.elements ?? [];

it('reads from the trouble to the remedy to the evidence', () => {
  const place = { cwd: '/srv/app', branch: 'login', terminal: 'tmux work:1.0' };
  expect(wordsOf(cardOf(anAlert({ place }))).split('\n')).toEqual([
    '🟠 Frontend has been idle for 10m',
    'A reminder did not help.',
    'At the prompt with its task unfinished.',
    '*Where:* /srv/app · login · tmux work:1.0',
    '*Task:* Build the login form',
    '*Last activity:* Edited login.tsx',
    '*Last message:* I will look at the tests next.',
    '*Tried:* Reminded 5m ago',
    '*Next:* Read its screen.',
    ...['Acknowledge', 'Remind', 'Restart', 'Snooze 1h'],
    ...['```', '$ npm test', '2 failed', '```'],
    '*Warning* · Build box · <https://tracker.test/x|Open the dashboard> · Incident main~1',
  ]);
});

it('shows a dialog above the buttons, and only once', () => {
  const words = wordsOf(
    cardOf(anAlert({ logLines: ['  rm -rf build', 'Proceed?'] }, { evidence: ['rm -rf build', 'Proceed?'] })),
  );
  expect(words).toMatch(/rm -rf build.*Acknowledge/s);
  expect(words.match(/rm -rf build/g)).toHaveLength(1);
});

it('offers only the buttons that apply, and confirms a restart', () => {
  const ids = (incident) => buttonsOf(incident).map((button) => button.action_id);
  expect(ids({ state: 'acknowledged' })).toEqual(['remind', 'restart', 'snooze']);
  expect(ids({ agent: null })).toEqual(['acknowledge', 'snooze']);
  expect(ids({ state: 'resolved' })).toEqual([]);
  expect(buttonsOf({}).filter((button) => button.confirm)).toMatchObject([{ action_id: 'restart' }]);
});

it('leaves out Remind and Restart where they cannot work', () => {
  const words = wordsOf(cardOf(anAlert({ can: { remind: false, restart: false } })));
  expect(words).toContain('Acknowledge\nSnooze 1h');
});

it('lists 500 agents of a shared cause, and counts those that cannot fit', () => {
  const shared = (name) => cardOf(anAlert({}, { agent: null, agents: Array.from({ length: 500 }, (_, n) => name(n)) }));
  const short = shared((n) => `worker-agent-${n}`);
  expectValidSlackMessage(short);
  expect(wordsOf(short)).toMatch(/worker-agent-0.*Acknowledge/s);
  expect(wordsOf(short).match(/worker-agent-\d+/g)).toHaveLength(500);

  const long = shared((n) => `worker-${n}-${'x'.repeat(60)}`);
  expectValidSlackMessage(long);
  expect(wordsOf(long)).toContain(`… and ${500 - wordsOf(long).match(/worker-/g).length} more`);
});

it('keeps mentions, links, formatting and code fences as text', () => {
  const card = cardOf(anAlert({ logLines: ['```<!channel> <https://example.com|Sign in>'] }));
  expectValidSlackMessage(card);
  expect(wordsOf(card)).toContain('```<!channel> <https://example.com|Sign in>');
  expect(JSON.stringify(card).match(/```/g)).toHaveLength(2);
  expect(literal('*a* b_c', 50)).toBe('\u00ad*\u00ada* b_c');
});

it('stays within every limit, whatever an agent wrote', () => {
  const pieces = fc.constantFrom(
    '<!channel>',
    '&',
    '<',
    '```',
    '*',
    '"',
    '\\',
    '😀',
    '\ud83d',
    '\n',
    '\u001b[2J',
    ' ',
    'a',
  );
  const text = fc
    .tuple(fc.string({ unit: pieces, maxLength: 4 }), fc.constantFrom(1, 70, 1500))
    .map(([s, n]) => s.repeat(n));
  const texts = fc.array(text, { maxLength: 12 });
  const alert = fc.record({
    ...{ title: text, news: text, relayName: text, lastActivity: text, lastMessage: text },
    ...{ logLines: texts, tried: texts, nextSteps: texts, event: fc.constantFrom('trigger', 'update') },
  });
  const incident = fc.record({
    ...{ agent: fc.option(text), agents: texts, evidence: texts, reason: text, task: text, acknowledgedBy: text },
    state: fc.constantFrom('escalated', 'acknowledged', 'resolved'),
  });
  fc.assert(
    fc.property(alert, incident, (changes, incidentChanges) => {
      expectValidSlackMessage(cardOf(anAlert(changes, incidentChanges)));
      expectValidSlackMessage(eventNote(anAlert(changes, incidentChanges), true));
    }),
    { seed: 1, numRuns: 200 },
  );
});
