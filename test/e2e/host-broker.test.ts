import { appendFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { hasBroker, startBroker } from '../support/broker.ts';
import { AGENT_SCRIPT, installAgentAs, launchesIn, startHost } from '../support/host.ts';
import { until } from '../support/wait.ts';

const SCRIPTED = { cli: process.execPath, args: [AGENT_SCRIPT, 'first'] };
const FLOOD = Array.from({ length: 300 }, (_, index) => `line ${index + 1}`);
const TRANSCRIPT = readFileSync('test/fixtures/agent-events/claude-finished.transcript.jsonl', 'utf8');

async function setUp(setup = {}, args = []) {
  const broker = await startBroker(setup);
  onTestFinished(() => broker.stop());
  return { broker, host: await startHost(broker.home, broker.home, args) };
}

const floodIn = (log) => log.split('\n').filter((line) => line.startsWith('line '));

describe.skipIf(!hasBroker)('the host beside a real broker', () => {
  it('serves the monitoring API with no configuration', async () => {
    const { broker, host } = await setUp();
    await broker.spawn({ name: 'Ann', ...SCRIPTED });
    await host.agent('Ann');
    expect((await fetch(`${host.url}/api/monitoring/connections`)).status).toBe(401);
    const { connections } = await (await host.request('/connections')).json();
    expect(connections).toMatchObject([{ id: 'Ann', agent_name: 'Ann', message_count: 0 }]);
    expect(connections[0].created_at).toBeGreaterThan(Date.now() - 600_000);

    const following = await host.request('/connections/Ann/logs?lines=0&follow=true');
    await host.order('Ann', 'do:flood');
    let followed = '';
    for await (const part of following.body.pipeThrough(new TextDecoderStream())) {
      followed += part;
      if (followed.includes('line 300\n')) break;
    }
    expect(floodIn(followed)).toEqual(FLOOD);
    expect(floodIn(await host.logs('Ann'))).toEqual(FLOOD);
    expect(await host.logs('Ann', 2)).toBe('line 300\n>\n');

    expect((await host.request('/agents/Ann/message', { text: 'Carry\non' })).status).toBe(200);
    await until(async () => (await broker.screen('Ann')).includes('heard: Carry on'), 'the message');

    for (const order of ['do:leak', 'do:save', 'do:hint', 'do:grow']) await host.order('Ann', order);
    const ann = await host.agent('Ann', (agent) => agent.memoryMb > 200 && agent.continuityNote && agent.screen.dim);
    expect(ann.continuityNote).toContain('next: write tests');
    expect(ann.screen.dim).toEqual([[ann.screen.lines.indexOf('Try the tests'), 0, 13]]);
    const told = JSON.stringify(ann) + (await host.logs('Ann'));
    expect(told).toContain('[redacted]');
    expect(told).not.toMatch(new RegExp(`Ab1|${broker.apiKey}`));
    await until(async () => (await host.poll())[0].screen === undefined, 'an unchanged screen to be left out');
  });

  it('runs no command of the caller, and types into no dialog or shell', async () => {
    const { broker, host } = await setUp();
    await broker.spawn({ name: 'Ann', ...SCRIPTED });
    await broker.spawn({ name: 'Shell', cli: 'bash', args: ['--norc'] });
    await host.agent('Ann');
    const shell = await host.agent('Shell', (agent) => agent.atShell && agent.can.start);
    expect(shell.can).toMatchObject({ type: false, message: false });
    await host.order('Ann', 'do:ask');
    await host.agent('Ann', (agent) => agent.screen.lines.includes('  2. No'));

    const refusals = [
      ['/agents/Ann/action', { action: 'restart', command: 'touch', args: ['x'] }, 400, /command: refused/],
      ['/agents/Ann/action', { action: 'restart', resumeSessionId: '--help' }, 400, /session id/],
      ['/agents/Ann/action', { action: 'start' }, 409, /already running/],
      ['/agents/Nobody/action', { action: 'start' }, 404, /no agent "Nobody"/],
      ['/agents/Ann/type', { text: 'one\rtwo' }, 400, /control characters/],
      ['/agents/Ann/type', { text: ' !ls' }, 400, /does not start/],
      ['/agents/Ann/type', { text: 'x'.repeat(4001) }, 400, /text/],
      ['/agents/Shell/type', { text: 'touch x' }, 409, /shell/],
      ['/agents/Shell/key', { key: 'enter' }, 409, /shell/],
      ['/agents/Shell/action', { action: 'restart', task: 'touch x' }, 409, /shell/],
      ['/agents/Ann/message', { text: 'Hello' }, 409, /dialog/],
      ['/agents/Ann/key', { key: 'enter' }, 409, /dialog/],
    ];
    for (const [path, body, status, message] of refusals) {
      const reply = await host.request(path, body);
      expect([reply.status, await reply.json()]).toMatchObject([
        status,
        { success: false, message: expect.stringMatching(message) },
      ]);
    }
    expect(launchesIn(broker.home)).toHaveLength(1);

    await broker.spawn({ name: 'Wrapped', cli: 'env', args: ['bash', '--norc'] });
    await host.agent('Wrapped', (agent) => agent?.atShell && agent.can.start);
    expect(await host.client.restart('Wrapped', { message: 'touch x' })).toEqual({ messageCarried: false });
    expect((await host.agent('Wrapped', (agent) => agent.atShell)).can.type).toBe(false);
    const [stateFile] = readdirSync(broker.stateDir).filter((name) => /^state.*\.json$/.test(name));
    expect(readFileSync(join(broker.stateDir, stateFile), 'utf8')).toMatch(/^(?!.*touch x).*Wrapped/s);

    const readOnly = await startHost(broker.home, broker.home, ['--read-only', '--state', join(broker.home, 'other')]);
    expect(Object.values((await readOnly.agent('Ann', Boolean)).can)).not.toContain(true);
    expect((await readOnly.request('/agents/Ann/action', { action: 'stop' })).status).toBe(403);
  });

  it.each(['local', 'connected'])(
    'restarts by recipe, through a restart of the %s broker and its own',
    async (mode) => {
      const { broker, host } = await setUp({ mode });
      await broker.spawn({ name: 'Ann', ...SCRIPTED, task: 'Fix the parser', skipRelayPrompt: true });
      const first = await host.agent('Ann', (agent) => /heard:.*Fix the parser/s.test(agent.screen.lines.join('')));
      expect(first).toMatchObject({ task: 'Fix the parser', can: { type: true, start: true, resume: false } });

      expect(await host.client.restart('Ann', { message: 'Try a lexer' })).toEqual({ messageCarried: false });
      expect((await host.client.look('Ann')).runId).not.toBe(first.runId);
      await host.agent('Ann');
      await host.order('Ann', 'Try a lexer');
      await host.agent('Ann', (agent) => /heard:.*Try a lexer/s.test(agent.screen.lines.join('')));
      await host.order('Ann', 'do:exit');
      await until(async () => (await host.client.look('Ann')).process === 'exited', 'the crash');
      const [crashed] = await host.poll();
      expect([crashed.newLogLines.at(-1), crashed.screen]).toEqual(['Error: boom', undefined]);

      await broker.release('Ann');
      await host.restart(() => broker.restart());
      await host.client.start('Ann', {});
      expect(await host.agent('Ann')).toMatchObject({ task: 'Fix the parser' });
      await until(() => launchesIn(broker.home).length === 3, 'the third launch');
      expect(launchesIn(broker.home)).toEqual([['first'], ['first'], ['first']]);
      expect(await host.logs('Ann')).toMatch(/Fix the parser.*Try a lexer.*Error: boom/s);

      await broker.restart();
      await host.agent('Ann', (agent) => agent.process === 'exited');
      // A connected broker cannot free the name of an agent that died with it.
      if (mode === 'connected') await expect(host.client.start('Ann', {})).rejects.toThrow("'Ann' already exists");
      else await host.client.start('Ann', {});
      expect((await host.poll())[0].process).toBe(mode === 'connected' ? 'exited' : 'running');
      await host.client.stop('Ann');
      expect((await host.poll())[0].process).toBe('released');
    },
  );

  it('follows a transcript through its own crash, and resumes with the handoff as a plain argument', async () => {
    const { broker, host } = await setUp();
    const cwd = join(broker.home, 'shop');
    mkdirSync(cwd);
    const cli = installAgentAs('claude', broker.home);
    await broker.spawn({ name: 'Cleo', cli, cwd, args: ['--verbose', 'Round the totals'] });
    const { sessionId } = await host.agent('Cleo');
    const folder = join(broker.home, '.claude/projects', cwd.replace(/[^A-Za-z0-9]/g, '-'));
    const path = join(folder, `${sessionId}.jsonl`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(path, TRANSCRIPT.slice(0, 3000));
    await host.agent('Cleo', (agent) => agent.events.length > 0);
    await host.restart(async () => appendFileSync(path, TRANSCRIPT.slice(3000)));
    const cleo = await host.agent('Cleo', (agent) => agent.events.some((event) => event.kind === 'turn_end'));
    const ids = (kind) => cleo.events.filter((event) => event.kind === kind).map((event) => event.id);
    expect(ids('result')).toEqual([...new Set(ids('call'))]);
    expect(ids('prompt')).toHaveLength(1);
    expect(cleo).toMatchObject({ task: 'Round the totals', can: { resume: true } });

    await host.client.restart('Cleo', { message: '--help $(touch x)', resumeSessionId: sessionId });
    await until(() => launchesIn(broker.home).length === 2, 'the second launch');
    const args = launchesIn(broker.home)[1].filter((arg) => arg !== '--dangerously-skip-permissions');
    expect(args).toEqual(['--verbose', '--resume', sessionId, '--', 'Task: --help $(touch x)']);
    expect((await host.poll())[0].events).toBeUndefined();
  });

  it('starts a configured agent, passes on its messages, and names a broker that is down', async () => {
    const broker = await startBroker({ mode: 'connected' });
    onTestFinished(() => broker.stop());
    const relay = { id: 'main', apiKey: '$'.concat('{UNSET_HERE}'), agents: { Bea: { spawn: SCRIPTED } } };
    writeFileSync(join(broker.home, 'progress-tracker.json'), JSON.stringify({ relayServers: [relay] }));
    const host = await startHost(broker.home, broker.home, ['--broker-state', broker.stateDir]);
    expect(await host.poll()).toMatchObject([{ name: 'Bea', process: 'released', can: { start: true } }]);
    await host.client.start('Bea', {});
    await host.agent('Bea');
    await broker.call('/api/send', { to: 'Bea', text: 'Review my change' });
    const bea = await host.agent('Bea', (agent) => agent.messages.length > 0);
    expect(bea.messages).toMatchObject([{ to: 'Bea', text: 'Review my change' }]);
    await broker.release('Bea');
    await host.agent('Bea', (agent) => agent.process === 'released');

    await broker.stop();
    await expect(host.poll()).rejects.toThrow(/The Agent Relay broker is not/);
  });
});
