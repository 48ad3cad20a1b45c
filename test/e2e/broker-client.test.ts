import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { relaySchema } from '../../src/config/schema.ts';
import type { Observation } from '../../src/domain/observation.ts';
import { createRelayClient } from '../../src/relays/index.ts';
import { hasBroker, startBroker, type TestBroker } from '../support/broker.ts';
import { until } from '../support/wait.ts';

const ECHO = {
  cli: 'bash',
  args: ['-c', 'echo "->pty:ready"; while read -r line; do [ "$line" = crash ] && exit 3; echo "got:$line"; done'],
};

describe.skipIf(!hasBroker).each([
  { version: '12.4.1', mode: 'local' },
  { version: '12.4.1', mode: 'connected' },
  { version: '9.1.6', mode: 'connected' },
] as const)('the client of broker $version, $mode', (setup) => {
  let broker: TestBroker;
  let cursor: unknown;

  beforeAll(async () => {
    broker = await startBroker(setup);
    await writeFile(join(broker.home, 'claude'), '#!/bin/sh\nprintf "%s\\n" "$@" > args.txt; cat', { mode: 0o755 });
  });
  afterAll(() => broker?.stop());

  function client(apiKey = broker.apiKey) {
    const claude = { cli: join(broker.home, 'claude'), args: ['--verbose'], cwd: broker.home, skipRelayPrompt: true };
    const agents = { 'Echo*': { spawn: ECHO }, Claude: { spawn: claude } };
    const relay = relaySchema.parse({ id: 'main', url: broker.url, apiKey, agents });
    return createRelayClient(relay, { fetch, timeoutMs: 30_000, cursor });
  }

  function pollUntil(name: string, wanted: (agent: Observation) => unknown) {
    return until(async () => {
      const poll = await client().poll({ cursor, priority: [], budget: 45, now: Date.now() });
      cursor = poll.cursor;
      return poll.agents.find((agent) => agent.name === name && wanted(agent));
    }, `${name} to fit ${wanted}`);
  }
  const shows = (text: string) => (agent: Observation) => agent.screen?.lines.join('').includes(text);
  const ended = (agent: Observation) => agent.process !== 'running';

  async function startEcho(name: string) {
    await client().start(name, {});
    return pollUntil(name, shows('ready'));
  }

  it('refuses a wrong key', async () => {
    const poll = client('wrong-key').poll({ priority: [], budget: 45, now: 0 });
    await expect(poll).rejects.toMatchObject({ fault: 'refused_key' });
  });

  it('reads a screen, types, clears and submits', async () => {
    const agent = await startEcho('Echo one');
    expect(agent).toMatchObject({ cli: 'bash', can: { type: true, message: false, start: true, resume: false } });
    await client().type('Echo one', 'a mistake');
    await client().press('Echo one', 'clear');
    await client().type('Echo one', 'héllo');
    await client().press('Echo one', 'enter');
    await pollUntil('Echo one', shows('got:héllo'));
    expect(await client().look('Echo one')).toMatchObject({ runId: agent.runId, personAttached: false });
  });

  it('never starts an agent twice', async () => {
    const { runId } = await startEcho('Echo-once');
    await expect(client().start('Echo-once', {})).rejects.toThrow('already running');
    expect(await client().look('Echo-once')).toMatchObject({ process: 'running', runId });
  });

  it('sees a crash, and starts the agent again under its name, leaving its handoff to be typed with care', async () => {
    const before = await startEcho('Echo-crash');
    // It may be gone before the broker has answered.
    await Promise.allSettled([client().type('Echo-crash', 'crash\r')]);
    expect(await pollUntil('Echo-crash', ended)).toMatchObject({ process: 'exited', can: { start: true } });
    expect(await client().start('Echo-crash', { message: 'the-handoff' })).toEqual({ messageCarried: false });
    const after = await pollUntil('Echo-crash', (agent) => agent.process === 'running' && agent.screen);
    expect(after.runId).not.toBe(before.runId);
  });

  it("tells someone else's release from a crash", async () => {
    await startEcho('Echo-released');
    await broker.release('Echo-released');
    expect((await pollUntil('Echo-released', ended)).process).toBe('released');
    expect((await client().look('Echo-released')).process).toBe('released');
    await expect(client().stop('Echo-released')).resolves.toBeUndefined();
  });

  it('gives Claude its message last, fresh or resumed', async () => {
    const argsEndingIn = (last: string) =>
      until(async () => {
        const args = (await readFile(join(broker.home, 'args.txt'), 'utf8')).trim().split('\n');
        return args.at(-1) === last && args.slice(-5, -1);
      }, `arguments that end in ${last}`);
    await client().start('Claude', { message: '--fresh' });
    const { sessionId } = await pollUntil('Claude', (agent) => agent.can?.resume);
    expect(await argsEndingIn('--fresh')).toEqual(['--verbose', '--session-id', sessionId, '--']);
    await client().stop('Claude');
    await client().start('Claude', { message: 'Carry on', resumeSessionId: sessionId });
    expect(await argsEndingIn('Carry on')).toEqual(['--verbose', '--resume', sessionId, '--']);
  });

  it.skipIf(setup.mode === 'local')('sees relay messages, and a person who takes over', async () => {
    await startEcho('Echo-mail');
    await client().message('Echo-mail', 'Fix the parser');
    const { messages } = await pollUntil('Echo-mail', (agent) => agent.messages);
    expect(messages).toMatchObject([{ to: 'Echo-mail', text: 'Fix the parser' }]);
    await broker.call('/api/spawned/Echo-mail/delivery-mode', { mode: 'manual_flush' }, 'PUT');
    expect((await client().look('Echo-mail')).personAttached).toBe(true);
  });

  it('follows events across a restart of the broker', async () => {
    await broker.restart();
    await broker.spawn({ name: 'Late', ...ECHO });
    await broker.release('Late');
    expect(await pollUntil('Late', ended)).toMatchObject({ process: 'released', can: { start: false } });
  });
});
