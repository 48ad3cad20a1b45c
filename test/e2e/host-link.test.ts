import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, realpathSync, writeFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { PING, PONG, replyFrames } from '../../src/relays/monitoring/frames.ts';
import { hasBroker, startBroker } from '../support/broker.ts';
import { AGENT_SCRIPT, HOST_TOKEN, hasTmux, launchesIn, runHost, startHost } from '../support/host.ts';
import { startServer } from '../support/loopback.ts';
import { scratchFolder } from '../support/program.ts';
import { startTestTracker } from '../support/tracker.ts';
import { until } from '../support/wait.ts';

const SCRIPTED = { cli: process.execPath, args: [AGENT_SCRIPT] };

async function startTracker(relayServers, more = {}) {
  const tracker = await startTestTracker({ relayServers, pollInterval: '1s', recoveryWindow: '1s', ...more });
  onTestFinished(() => tracker.stop());
  await tracker.runCron();
  const get = async (path) => (await tracker.api(path)).json();
  return {
    ...tracker,
    incidents: async () => (await get('/api/incidents')).incidents,
    relay: (what, fits) => until(async () => (await get('/api/status')).relays.find(fits), what),
  };
}

const watches = (name) => (relay) => relay.reachable && relay.agents.some((agent) => agent.name === name);

describe.skipIf(!hasBroker)('the real Worker and a host beside a real broker', () => {
  it.each(['direct', 'dialled out'])(
    '%s: reminds, outlasts a broker restart, and starts the agent again',
    async (way) => {
      const broker = await startBroker();
      onTestFinished(() => broker.stop());
      const url = way === 'direct' ? (await startHost(broker.home, broker.home)).url : undefined;
      const tracker = await startTracker([{ id: 'box', url, apiKey: HOST_TOKEN }], { idleThreshold: '3s' });
      if (!url) await runHost(broker.home, broker.home, ['--connect', `${tracker.url}/`]).printed(/Connected/);

      await broker.spawn({ name: 'Ann', ...SCRIPTED, task: 'Fix the parser' });
      await until(async () => (await broker.screen('Ann')).includes('heard: [Progress Tracker]'), 'the reminder');

      await broker.restart();
      await tracker.relay('the exit', (relay) => relay.agents[0]?.condition === 'exited');
      const reply = await tracker.api('/api/relays/box/agents/Ann/restart', { method: 'POST', body: '{}' });
      expect(reply.ok).toBe(true);
      await tracker.relay('the new run', (relay) => relay.agents[0].condition !== 'exited');
      await until(() => launchesIn(broker.home).length === 2, 'one more launch');
    },
  );
});

describe('a host that dials out', () => {
  it.skipIf(!hasTmux)('is one incident while it is gone, and carries on when it is back', async () => {
    const home = realpathSync(scratchFolder());
    const env = { PATH: process.env.PATH, HOME: home, TMUX_TMPDIR: home };
    onTestFinished(() => void spawnSync('tmux', ['kill-server'], { env }));
    for (const name of ['a-1', 'a-2']) {
      execFileSync('tmux', ['-f', '/dev/null', 'new', '-d', '-s', name, process.execPath, AGENT_SCRIPT], {
        env,
        cwd: home,
      });
    }
    const tracker = await startTracker([
      { id: 'laptop', apiKey: HOST_TOKEN },
      { id: 'ci', type: 'push' },
    ]);
    const dial = (...more) => runHost(home, home, ['--connect', tracker.url, '--tmux', 'a-*', ...more]);
    const first = dial();
    await tracker.relay('both agents', watches('a-2'));
    await tracker.api('/api/relays/laptop/agents/a-1/remind', { method: 'POST', body: '{"text": "Over the link"}' });
    const screen = () => execFileSync('tmux', ['capture-pane', '-pJ', '-t', 'a-1'], { env }).toString();
    await until(() => /heard: .*Over the link/.test(screen()), 'the reminder');

    await first.stop('SIGKILL');
    await until(async () => (await tracker.incidents()).length > 0, 'the incident');
    expect(JSON.stringify(await tracker.incidents())).toContain('The host is not connected');
    const second = dial('--relay', 'laptop');
    await until(async () => (await tracker.incidents())[0].state === 'resolved', 'the incident to end');
    expect(await tracker.incidents()).toHaveLength(1);

    dial('--state', `${home}/other`);
    expect(await second.finished).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Another host has connected'),
    });
  });

  it('reports a heartbeat file that goes stale, and moves it when asked', async () => {
    const home = scratchFolder();
    writeFileSync(`${home}/.agent-config.json`, JSON.stringify({ recovery: { heartbeatStaleSeconds: 2 } }));
    writeFileSync(`${home}/.agent-lock`, JSON.stringify({ agent: 'Solo', status: 'active', currentTask: 'Fix it' }));
    const tracker = await startTracker([{ id: 'laptop' }]);
    runHost(home, home, ['--connect', tracker.url, '--recover-stale-locks'], { TRACKER_TOKEN: tracker.token });
    await tracker.relay('the silence', (relay) => relay.agents[0]?.condition === 'silent');
    const detail = async () => (await tracker.api('/api/relays/laptop/agents/Solo')).text();
    await until(async () => (await detail()).includes('Moved its lock to .cache/stale-locks/'), 'the record');
    expect(existsSync(`${home}/.agent-lock`)).toBe(false);
  });

  it('has its pings answered and its long replies joined, and is missed when it falls silent', async () => {
    const tracker = await startTracker([{ id: 'laptop', apiKey: HOST_TOKEN }], { requestTimeout: '5s' });
    const socket = new WebSocket(`${tracker.url}/api/connect`, { headers: { authorization: `Bearer ${HOST_TOKEN}` } });
    onTestFinished(() => socket.terminate());
    const reply = JSON.stringify({
      cursor: 0,
      padding: 'é'.repeat(700_000),
      agents: [{ name: 'Far', process: 'running' }],
    });
    const heard = [];
    let isAsleep = false;
    socket.on('message', (data) => {
      heard.push(String(data));
      if (isAsleep || String(data) === PONG) return;
      const head = { id: JSON.parse(String(data)).id, status: 200, contentType: 'application/json' };
      for (const frame of ['nonsense', ...replyFrames(head, reply)]) socket.send(frame);
    });
    await once(socket, 'open');
    socket.send(PING);
    await tracker.relay('the agent', watches('Far'));
    expect(heard).toContain(PONG);
    isAsleep = true;
    await tracker.relay('the outage', (relay) => !relay.reachable);
  });

  it('is told what is wrong with its setup', async () => {
    const relays = [{ id: 'one' }, { id: 'two' }, { id: 'ci', type: 'push' }];
    const tracker = await startTracker(relays);
    const elsewhere = await startServer(() => new Response('<html>', { status: 404 }));
    onTestFinished(() => elsewhere.close());
    const admin = { TRACKER_TOKEN: tracker.token };
    const cases = [
      [[tracker.url], {}, /neither the relay's apiKey nor TRACKER_TOKEN\. The host sent HOST_TOKEN\./],
      [[tracker.url], { HOST_TOKEN: '' }, /needs HOST_TOKEN/],
      [[tracker.url], admin, /one, two\. Name one with --relay/],
      [[tracker.url, '--relay', 'three'], admin, /no relay "three"/],
      [[tracker.url, '--relay', 'ci'], admin, /"ci" does not wait for a host: its type is "push"/],
      [[elsewhere.url], {}, /HTTP 404, and not as a tracker does/],
      [['tracker.example'], {}, /expects the tracker's address/],
    ];
    for (const [args, env, message] of cases) {
      const home = scratchFolder();
      const { finished } = runHost(home, home, ['--connect', ...args], env);
      expect(await finished).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
    }
  });
});
