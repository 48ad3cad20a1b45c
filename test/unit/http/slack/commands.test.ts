import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { HOUR, MINUTE } from '../../../../src/domain/duration.ts';
import { pressButton } from '../../../../src/http/slack/buttons.ts';
import { runCommand } from '../../../../src/http/slack/commands.ts';
import { say } from '../../../../src/http/slack/replies.ts';
import { Rejection } from '../../../../src/http/slack/request.ts';
import { anIncident, expectValidSlackMessage, T0, wordsOf } from '../../../support/alerts.ts';
import { aReport } from '../../../support/report.ts';

vi.mock('../../../../src/log.ts');

const HOSTILE = '<!channel>&';
const agent = (name, more = {}) => ({
  name,
  status: 'working',
  condition: 'working',
  since: T0,
  reason: 'Busy',
  ...more,
});
const relay = (id, name, agents, incidents) => ({ id, name, reachable: true, agents, incidents, channelFaults: [] });
const FLEET = [
  relay(
    'main',
    'Build box',
    ['Frontend', 'Api', 'Worker', 'Worker 2', 'qa', 'QA', '__proto__', 'a/b', HOSTILE].map((name) => agent(name)),
    [anIncident()],
  ),
  relay(
    'lab',
    'lab',
    [agent('api'), agent('Docs')],
    [anIncident({ id: 'lab~7', relay: 'lab', agent: null, agents: ['Docs'] })],
  ),
];

/** What the text asked of the operations, and the reply. */
async function run(text, { relays = FLEET, readOnly = undefined, outcome = 'done' } = {}) {
  const calls = [];
  const recorded =
    (answer) =>
    async (...args) => {
      calls.push(args.filter((arg) => arg !== 'ann'));
      return answer(...args);
    };
  const operations = {
    status: async () => ({ relays, warnings: [] }),
    silences: async () => [],
    command: recorded((id, name, { type }) => ({
      action: { relay: id, agent: name, type, outcome, detail: 'a dialog is open' },
    })),
    acknowledge: recorded((id) => anIncident({ id, acknowledgedBy: 'ann' })),
    incidents: recorded(() => ({ incidents: [anIncident({ agent: HOSTILE })], warnings: [] })),
    silence: recorded((wanted) => ({
      ...wanted,
      id: 's1',
      createdBy: 'ann',
      createdAt: T0,
      expiresAt: T0 + wanted.durationMs,
    })),
    report: recorded(() => aReport([{ name: HOSTILE }])),
    endSilence: recorded((id) => ({ id })),
  };
  const request = { operations, readOnly, by: 'ann', command: '/tracker', origin: 'https://tracker.test', now: T0 };
  const reply = await runCommand(text, request).catch((error) => {
    if (!(error instanceof Rejection)) throw error;
    return say(error.message, error.choices);
  });
  expectValidSlackMessage(reply);
  return { calls, words: wordsOf(reply) };
}

it.each([
  ['report', {}],
  ['report 12h', { since: T0 - 12 * HOUR }],
  ['report build box 1h', { relay: 'main', since: T0 - HOUR }],
])('%s gives the report, with names as text', async (text, query) => {
  const { calls, words } = await run(text);
  expect(calls).toEqual([[{ ...query, until: T0 }]]);
  expect(words).toContain('worked 1h');
  expect(words).toContain(HOSTILE);
});

describe('names', () => {
  it.each([
    ['STOP frontend', 'main', 'Frontend'],
    ['  stop\u00a0@Frontend ', 'main', 'Frontend'],
    ['stop LAB/API', 'lab', 'api'],
    ['stop build box api', 'main', 'Api'],
    ['stop worker 2', 'main', 'Worker 2'],
    ['stop “main/Worker 2”', 'main', 'Worker 2'],
    ['stop `QA`', 'main', 'QA'],
    ['stop \u00ad_\u00ad_proto__', 'main', '__proto__'],
    ['stop a/b', 'main', 'a/b'],
    ['stop &lt;!channel&gt;&amp;', 'main', HOSTILE],
    ['start lab/Fresh', 'lab', 'Fresh'],
  ])('%s', async (text, id, name) => {
    expect((await run(text)).calls).toEqual([[id, name, expect.anything()]]);
  });

  it.each([
    ['restart api', /main\/Api\n• lab\/api/],
    ['restart Qa', /main\/qa\n• main\/QA/],
    ['restart Frontnd', /Did you mean this\?\n• main\/Frontend$/],
    ['restart Worker 3', /no agent "Worker 3"/],
    ['restart lab Frontend', /no agent "lab Frontend"/],
    ['stop Frontend Docs', /no agent "Frontend Docs"/],
    ['stop constructor', /no agent "constructor"/],
    ['stop', /Which agent/],
    ['ack Worker', /no open incident/],
    ['silence main Frontnd 1h', /no agent "main Frontnd"/],
    ['silence nowhere/* 1h', /no relay "nowhere"/],
    ['silence Frontend 30', /not a duration/],
    ['silence Frontend 3000', /not a duration/],
    ['silence Frontend 2 weeks', /not a duration/],
    ['restrat Frontend', /Try "\/tracker restart"/],
    ['toString', /no command/],
  ])('does nothing for %s', async (text, words) => {
    expect(await run(text)).toEqual({ calls: [], words: expect.stringMatching(words) });
  });
});

it.each([
  [
    'remind frontend Don\'t  skip "the" tests',
    ['main', 'Frontend', { type: 'message', text: 'Don\'t  skip "the" tests' }],
  ],
  ['say frontend "yes"', ['main', 'Frontend', { type: 'message', text: '"yes"' }]],
  [
    'say frontend a &amp;&amp; b &lt;c&gt;\n&amp;lt; @src',
    ['main', 'Frontend', { type: 'message', text: 'a && b <c>\n&lt; @src' }],
  ],
  ['escalate docs “looks wrong”', ['lab', 'Docs', { type: 'escalate', reason: 'looks wrong' }]],
  ['restart worker 2 Fresh', ['main', 'Worker 2', { type: 'restart', strategy: 'fresh' }]],
  ['ack frontend', ['main~1']],
  ['ack docs', ['lab~7']],
  ['ack lab', ['lab~7']],
  ['acknowledge lab~7', ['lab~7']],
  ['history lab', [{ relay: 'lab', limit: 10 }]],
  ['history Gone', [{ agent: 'Gone', limit: 10 }]],
  ['silence frontend', [{ relay: 'main', agent: 'Frontend', durationMs: HOUR }]],
  ['silence lab for 2 hours moving house', [{ relay: 'lab', durationMs: 2 * HOUR, reason: 'moving house' }]],
  ['silence build box 2h', [{ relay: 'main', durationMs: 2 * HOUR }]],
  ['silence main/work* idle 45min', [{ relay: 'main', agent: 'work*', condition: 'idle', durationMs: 45 * MINUTE }]],
  ['silence quota 1h30m', [{ condition: 'quota', durationMs: 90 * MINUTE }]],
  ['snooze all', [{ durationMs: HOUR }]],
  ['unsilence s1', ['s1']],
])('reads %s', async (text, call) => {
  expect((await run(text)).calls).toEqual([call]);
});

it.each(['ack', 'escalate', 'remind', 'restart', 'stop', 'start', 'silence', 'snooze', 'unsilence'])(
  'keeps %s from someone who may only read',
  async (name) => {
    expect(await run(`${name} Frontend`, { readOnly: 'No.' })).toEqual({ calls: [], words: 'Nothing was done. No.' });
  },
);

it('refuses a command that is too long, rather than cutting it', async () => {
  expect(await run(`remind Frontend ${'x'.repeat(4000)}`)).toEqual({
    calls: [],
    words: expect.stringContaining('4000'),
  });
});

it('does not call an incident over while its monitor is down', async () => {
  const relays = [{ ...relay('main', 'main', [], []), reachable: false, error: 'The monitor is down' }];
  expect((await run('ack', { relays })).words).toContain('The monitor is down');
  const operations = { status: async () => ({ relays, warnings: [] }) };
  await expect(pressButton('acknowledge', 'main~1', { operations })).rejects.toThrow('The monitor is down');
});

it('offers ids when a name fits several incidents', async () => {
  const relays = [relay('main', 'main', [], [anIncident(), anIncident({ id: 'main~2' })])];
  expect(await run('ack main', { relays })).toEqual({ calls: [], words: expect.stringMatching(/main~1.*\n.*main~2/) });
});

it('names a failing channel once, however many relays have met it', async () => {
  const channelFaults = [{ channel: 'pager', error: 'refused', permanent: true }];
  const { words } = await run('status', { relays: FLEET.map((each) => ({ ...each, channelFaults })) });
  expect(words.match(/pager/g)).toHaveLength(1);
});

it('offers names, not ids, when several incidents are waiting', async () => {
  expect(await run('ack')).toEqual({ calls: [], words: expect.stringMatching(/• main\/Frontend\n• lab$/) });
});

it('does not call a skipped reminder done', async () => {
  expect((await run('remind Frontend', { outcome: 'skipped' })).words).toBe(
    '⚠️ Did not remind Frontend on main: a dialog is open.',
  );
});

it('shows trouble first in a fleet too large to list', async () => {
  const agents = [
    ...Array.from({ length: 2000 }, (_, n) => agent(`a${n}`)),
    agent('Last', { status: 'stuck', condition: 'loop' }),
  ];
  const relays = [
    relay('main', 'main', agents, []),
    { ...relay('lab', 'lab', [], []), reachable: false, error: 'key refused' },
  ];
  const { words } = await run('status', { relays });
  expect(words.split('\n').slice(0, 3)).toEqual([
    '*2001 agents on 2 relays: 2000 working, 1 in trouble*',
    '⚠️ lab · unreachable: key refused',
    '🔴 main/Last · loop for 0s: Busy',
  ]);
  expect(words).toMatch(/… and \d+ more/);
});

it('answers any text with a valid message, and restarts only an agent that was named', async () => {
  const verb = fc.constantFrom(
    'status',
    'history',
    'ack',
    'remind',
    'restart',
    'start',
    'silence',
    'unsilence',
    'help',
    'x',
  );
  const piece = fc.constantFrom('main', 'lab', 'Frontend', 'api', 'idle', HOSTILE, '1h', '9', ...' /*"“`~@.\n\ud83d');
  const rest = fc.oneof(fc.string({ unit: piece }), fc.string({ unit: 'binary' }));
  await fc.assert(
    fc.asyncProperty(verb, rest, async (name, text) => {
      const { calls } = await run(`${name} ${text}`);
      expect(calls.length).toBeLessThanOrEqual(1);
      if (name === 'restart' && calls[0]) expect(text.toLowerCase()).toContain(calls[0][1].toLowerCase());
    }),
    { seed: 1, numRuns: 1000 },
  );
});

it('says where each agent is, as text', async () => {
  const place = { cwd: '/code/shop', branch: HOSTILE, terminal: 'tmux work:1.0' };
  const { words } = await run('status', { relays: [relay('main', 'main', [agent('shop', { place })], [])] });
  expect(words).toContain(`/code/shop · ${HOSTILE} · tmux work:1.0`);
});
