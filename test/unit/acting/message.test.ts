import { expect, it } from 'vitest';
import { perform } from '../../../src/acting/perform.ts';
import { RelayError } from '../../../src/relays/client.ts';

/** Delivers a message to a terminal whose footer goes through `footers`, one for each Escape. Gives what it was sent. */
async function deliver({ cli, text = 'Go on', footers = [''], job = {}, client = {} }) {
  const sent = [];
  const footer = () => footers[Math.min(sent.filter((each) => each === 'escape').length, footers.length - 1)];
  const context = {
    agent: 'Dev',
    checkpoint: async (phase) => void Object.assign(job, { phase }),
    sleep: async () => {},
    assess: () => ({ busy: true, analysis: { safeToType: true }, receipts: {} }),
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
