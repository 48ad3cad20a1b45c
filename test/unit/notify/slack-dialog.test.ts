import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { pendingFor } from '../../../src/domain/dialog.ts';
import { answerDialog } from '../../../src/http/slack/dialogs.ts';
import { readInteraction } from '../../../src/http/slack/payloads.ts';
import { incidentCard } from '../../../src/notify/slack/card.ts';
import { anAlert, buttonsOf, expectValidSlackMessage, wordsOf } from '../../support/alerts.ts';

vi.mock('../../../src/log.ts');

const options = (...labels) => labels.map((label) => ({ label }));
const DATABASE = { text: 'Which database?', options: options('Postgres', 'SQLite'), multiple: false };
const CHECKS = { text: 'Which checks?', options: options('Lint', 'Types', 'Tests'), multiple: true };
const permission = (text, more = {}) => pendingFor('p1', { kind: 'permission', text, ...more }, true);
const asking = (...questions) => pendingFor('p1', { kind: 'question', text: '', questions }, true);
const cardOf = (pending, more = {}) => incidentCard(anAlert({ pending }), { buttons: true, editable: true, ...more });
const labelsOf = (card) => buttonsOf(card).map(({ text }) => text.text);
const OTHERS = ['Acknowledge', 'Snooze 1h'];

async function press(pending, label, inputs = {}, readOnly = undefined) {
  const card = cardOf(pending);
  const blocks = card.blocks.filter(({ type }) => type === 'input');
  expect(blocks.map((block) => block.block_id)).toEqual(expect.arrayContaining(Object.keys(inputs)));
  const values = Object.fromEntries(
    blocks.map(({ block_id, element }) => [block_id, { [element.action_id]: inputs[block_id] ?? { value: null } }]),
  );
  const payload = JSON.stringify({ type: 'block_actions', user: { id: 'U1' }, state: { values } });
  const command = vi.fn(async () => ({ action: { type: 'answer', outcome: 'sent' } }));
  const request = { operations: { command, agent: async () => ({ pending }) }, by: 'ann', readOnly };
  await answerDialog(buttonsOf(card)[labelsOf(card).indexOf(label)].value, readInteraction({ payload }).state, request);
  expect(command.mock.calls).toMatchObject([['main', 'Frontend', { type: 'answer', pending: 'p1' }, 'ann']]);
  return command.mock.lastCall[2];
}

it.each([
  ['a permission', permission('rm -rf build'), ['Allow once', 'Refuse']],
  ['a question', asking(DATABASE), ['Postgres', 'SQLite', 'Send my answer', 'Refuse']],
  ['several questions', asking(DATABASE, CHECKS), ['Send answers', 'Refuse']],
  ['a command too long to show', permission(`${'echo a; '.repeat(900)}rm -rf build`), ['Refuse']],
  ['a command that the screen cuts', permission('echo', { cut: true }), ['Refuse']],
  ['too many choices', asking({ ...CHECKS, options: options(...'abcdefghijk') }), ['Refuse']],
  ['a dialog that no answer can reach', { ...permission('ls'), answerable: false }, []],
])('offers what can be done with %s', (_, pending, labels) => {
  expectValidSlackMessage(cardOf(pending));
  expect(labelsOf(cardOf(pending))).toEqual([...labels, ...OTHERS]);
});

it('draws no answer that could not come back, or be taken away', () => {
  expect(labelsOf(cardOf(permission('ls'), { buttons: false }))).toEqual([]);
  expect(labelsOf(cardOf(permission('ls'), { editable: false }))).toEqual(OTHERS);
});

it('offers to allow only what it shows to the last character', () => {
  const piece = fc.constantFrom('rm -rf x', '&', '<!here>', '```', '😀', '\n', '"', 'a');
  const text = fc.array(fc.tuple(piece, fc.constantFrom(1, 40, 700)), { maxLength: 6 });
  fc.assert(
    fc.property(text, (runs) => {
      const pending = permission(`${runs.map(([each, count]) => each.repeat(count)).join('')}END`);
      const card = cardOf(pending);
      expectValidSlackMessage(card);
      if (!labelsOf(card).includes('Allow once')) return;
      const parts = card.blocks
        .filter(({ expand }) => expand)
        .map((block) => wordsOf({ blocks: [block] }).slice(4, -4));
      expect(parts.join('')).toBe(pending.text);
    }),
    { seed: 1, numRuns: 200 },
  );
});

it('carries a choice, a reason, or own words', async () => {
  const text = { text: { value: 'Keep  <build> & dist' } };
  expect(await press(permission('rm'), 'Allow once')).toMatchObject({ choice: 'allow', text: undefined });
  expect(await press(permission('rm'), 'Refuse', text)).toMatchObject({ choice: 'deny', text: text.text.value });
  expect(await press(asking(DATABASE), 'SQLite')).toMatchObject({ choice: '2' });
  expect(await press(asking(DATABASE), 'Send my answer', text)).toMatchObject({ text: text.text.value });
});

it('carries answers to several questions, with own words in place of a single choice', async () => {
  const inputs = {
    'choices:1': { selected_option: { value: '2' } },
    'choices:2': { selected_options: [{ value: '1' }, { value: '3' }] },
    'words:2': { value: 'and the docs' },
    'choices:3': { selected_option: { value: '1' } },
    'words:3': { value: 'DuckDB' },
  };
  expect((await press(asking(DATABASE, CHECKS, DATABASE), 'Send answers', inputs)).answers).toEqual([
    { question: '1', choices: ['2'] },
    { question: '2', choices: ['1', '3'], text: 'and the docs' },
    { question: '3', choices: [], text: 'DuckDB' },
  ]);
});

it('takes no answer from someone who may only look', async () => {
  await expect(press(permission('rm'), 'Allow once', {}, 'Not listed.')).rejects.toThrow('Nothing was done');
});
