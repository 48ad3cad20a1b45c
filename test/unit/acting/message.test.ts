import { expect, it } from 'vitest';
import { perform } from '../../../src/acting/perform.ts';
import { RelayError } from '../../../src/relays/client.ts';

/** Delivers a message to a terminal whose footer goes through `footers`, one for each Escape. Gives what it was sent. */
async function deliver({ cli, text = 'Go on', footers = [''], job = {}, client = {}, hazard = (_sent) => undefined }) {
  const sent = [];
  const footer = () => footers[Math.min(sent.filter((each) => each === 'escape').length, footers.length - 1)];
  const context = {
    agent: 'Dev',
    checkpoint: async (phase) => void Object.assign(job, { phase }),
    sleep: async () => {},
    assess: () => ({ busy: true, hazard: hazard(sent), analysis: { safeToType: true }, receipts: {} }),
    client: {
      look: async () => ({ name: 'Dev', process: 'running', cli, logTail: [footer()] }),
      type: async (_, typed) => void sent.push(typed),
      press: async (_, key) => void sent.push(key),
      ...client,
    },
  };
  const result = await perform(
    context,
    Object.assign(job, { kind: 'message', attempts: 0 }),
    { text, by: 'operator' },
    true,
  );
  return { sent, result };
}

it.each([
  [['-- INSERT --', ''], 2],
  [['-- INSERT -- is what the agent printed'], 1],
  [[''], 1],
])('interrupts Claude Code showing %j with %i Escapes', async (footers, count) => {
  const { sent } = await deliver({ cli: 'claude', footers, job: { interruptId: 'a' } });
  expect(sent).toEqual([...Array(count).fill('escape'), 'Go on', 'enter']);
});

it.each([
  ['● Working esc esc interrupt', 2],
  ['/ commands · ? help', 1],
])('interrupts Copilot CLI showing %j with %i Escapes', async (footer, count) => {
  const { sent } = await deliver({ cli: 'copilot', footers: [footer], job: { interruptId: 'a' } });
  expect(sent).toEqual([...Array(count).fill('escape'), 'Go on', 'enter']);
});

it('presses Escape again where the CLI asks for that', async () => {
  const footers = ['esc interrupt', 'esc again to interrupt', ''];
  const { sent } = await deliver({ cli: 'opencode', footers, job: { interruptId: 'a' } });
  expect(sent).toEqual(['escape', 'escape', 'Go on', 'enter']);
});

it.each([
  ['[Pasted ~1 lines]', ['Go on', 'enter']],
  ['[Pasted ~1 lines] and my own', ['Go on']],
])('submits a short text that opencode shows as %j only if that is all there is', async (draft, expected) => {
  const lines = ['  ┃', `  ┃  ${draft}`, '  ┃', '  ┃  Build · Model', `  ╹${'▀'.repeat(60)}`, '   ctrl+p commands'];
  const look = async () => ({ name: 'Dev', process: 'running', cli: 'opencode', screen: { cols: 64, lines } });
  const hazard = (sent) => (sent.length === 1 ? 'draft' : undefined);
  expect((await deliver({ cli: 'opencode', client: { look }, hazard })).sent).toEqual(expected);
});

it.each([
  ['claude', 'one\ntwo', 'one\ntwo'],
  ['aider', 'one\ntwo', 'one two'],
  ['aider', 'word '.repeat(2000), 'Read the file'],
])('types a handoff to %s in a form that it can take', async (cli, text, typed) => {
  const { sent } = await deliver({ cli, text, client: { fileText: async () => 'Read the file' } });
  expect(sent).toEqual([typed, 'enter']);
});

it('does not call a message sent when the host took it back', async () => {
  const press = () => Promise.reject(new RelayError('rejected', 'not reading its terminal'));
  expect((await deliver({ cli: 'sh', client: { press } })).result).toEqual({
    outcome: 'failed',
    detail: 'not reading its terminal',
  });
});
