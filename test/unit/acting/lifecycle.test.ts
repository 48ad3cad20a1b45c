import { expect, it } from 'vitest';
import { perform } from '../../../src/acting/perform.ts';
import { RelayError } from '../../../src/relays/client.ts';

const busy = () => Promise.reject(new RelayError('rejected', 'HTTP 503'));
const restart = (client, phase) =>
  perform({ agent: 'Dev', client, checkpoint: async () => {} }, { kind: 'restart', phase, attempts: 1 }, {}, true);

it.each([undefined, 'stopping', 'starting'])('tries a restart again when the read fails at phase %s', async (phase) => {
  expect(await restart({ look: busy }, phase)).toMatchObject({ outcome: 'retry' });
});

it('gives up a restart when the relay refuses the stop itself', async () => {
  const look = async () => ({ name: 'Dev', process: 'running' });
  expect(await restart({ look, stop: busy }, undefined)).toMatchObject({ outcome: 'failed' });
});

it('stops nothing when the task could not be passed whole', async () => {
  const client = { whyNotLaunch: async () => 'too long', look: busy, stop: busy };
  expect(await restart(client, undefined)).toEqual({ outcome: 'failed', detail: expect.stringContaining('too long') });
});

it.each([
  [false, true],
  [true, false],
])(
  'after an unanswered start of a program that can resume: %s, types the handoff: %s',
  async (resume, handoffPending) => {
    const look = async () => ({ name: 'Dev', process: 'running', can: { type: true, resume } });
    expect(await restart({ look }, 'starting')).toMatchObject({ outcome: 'done', handoffPending });
  },
);
