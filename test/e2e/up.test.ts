import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { findBrokerBinary } from '../../cli/broker/binary.ts';
import { hasBroker } from '../support/broker.ts';
import { AGENT_SCRIPT, hasTmux } from '../support/host.ts';
import { openMachine } from '../support/machine.ts';
import { hasSandbox } from '../support/sandbox.ts';
import { startTestTracker } from '../support/tracker.ts';
import { until } from '../support/wait.ts';

async function setUp() {
  const machine = await openMachine();
  onTestFinished(machine.close);
  machine.install('claude', readFileSync(AGENT_SCRIPT, 'utf8'));
  const command = (...args) => machine.cli(args).finished;
  /** Waits until these are the agents that are running, and gives them by name. */
  async function running(...names) {
    let agents = [];
    const isSo = async () => {
      agents = JSON.parse((await command('status', '--json')).stdout).relays[0].agents.filter(
        (agent) => agent.condition !== 'exited',
      );
      return (
        agents
          .map(({ name }) => name)
          .sort()
          .join() === names.sort().join()
      );
    };
    await until(isSo, 'the agents').catch(() => expect(agents.map(({ name }) => name).sort()).toEqual(names));
    return Object.fromEntries(agents.map((agent) => [agent.name, agent]));
  }
  return { machine, command, running };
}

describe.skipIf(!hasSandbox || !hasTmux)('up', () => {
  it('finds its own agents in any worktree and terminal, and keeps their names', async () => {
    const { machine, command, running } = await setUp();
    const { home, tmux } = machine;
    const [shop, cart, tax] = machine.repository('shop', 'feature/cart', 'tax');
    const [blog] = machine.repository('blog');
    machine.run(['mkdir', 'other']);
    tmux(['new-session', '-d', '-s', 'night', '-c', shop, 'claude']);
    tmux(['new-window', '-d', '-c', shop, `HOME=${home}/other ${home}/bin/claude`]);
    tmux(['new-window', '-d', '-c', shop, 'claude mcp serve']);
    tmux(['new-session', '-d', '-s', 'night', '-c', cart, 'sh', '-i'], 'second');
    const typeInShell = (line) => tmux(['send-keys', line, 'Enter'], 'second');
    typeInShell('claude');
    const plain = machine.terminal('claude', tax);
    await machine
      .start([machine.sandbox.node, '-e', "net.createServer().listen(8787, '127.0.0.1', () => console.log('busy'))"])
      .printed(/busy/);

    const up = machine.cli(['up']);
    await up.printed(/Dashboard +http:\/\/127\.0\.0\.1:8788\/login\?token=\w+\nMode +observe/);
    const first = await running('shop', 'shop-feature-cart', 'shop-tax');
    expect(first.shop.place).toEqual({ cwd: shop, branch: 'main', project: 'shop', terminal: 'tmux night:0.0' });
    expect(first['shop-tax'].place).toMatchObject({ cwd: tax, branch: 'tax', terminal: expect.stringMatching(/^pts/) });
    expect(first['shop-tax']).toMatchObject({ condition: 'idle', reason: 'It has not been given a task' });
    expect((await command('status')).stdout).toContain('~/shop-tree1 · feature/cart · tmux night:0.0');
    expect(await command('say', 'shop', 'Hello')).toMatchObject({ code: 1, stderr: expect.stringContaining('--act') });

    expect(await command('up')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/already running.*\n.*:8788\/login/),
    });
    expect(await command('up', '--act')).toMatchObject({ code: 2, stderr: expect.stringContaining('Stop it first') });

    // A branch changes under one agent, a second joins it, one terminal closes, and a shell moves to another project.
    machine.git(shop, 'switch', '-q', '-c', 'later');
    tmux(['new-window', '-d', '-c', cart, 'claude']);
    await up.printed(/Now also watching:\n +shop-feature-cart-2 /);
    await plain.stop('SIGKILL');
    typeInShell('do:exit');
    await up.printed(/shop-feature-cart has ended/);
    typeInShell(`cd ${blog} && claude`);
    await running('blog', 'shop', 'shop-feature-cart-2');

    expect(await up.stop('SIGINT')).toMatchObject({ code: 0, stderr: '' });
    expect(await command('status')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('No tracker is running'),
    });
    expect(machine.git(shop, 'status', '--porcelain', '--ignored')).toBe('');
    expect(['.claude', '.codex', '.gemini'].filter((name) => existsSync(join(home, name)))).toEqual([]);

    await machine.cli(['up', '--act']).printed(/Mode +act/);
    expect((await running('blog', 'shop', 'shop-feature-cart-2')).shop.place.branch).toBe('later');
    expect(await command('say', 'shop', 'Use', 'the index')).toMatchObject({ code: 0 });
    await until(() => tmux(['capture-pane', '-p', '-t', 'night:0']).includes('heard: Use the index'), 'the message');
  });

  it.skipIf(!hasBroker)('watches two brokers whose agents have one name, and needs no tmux', async () => {
    const { machine, command, running } = await setUp();
    const env = {
      AGENT_RELAY_TELEMETRY_DISABLED: '1',
      DO_NOT_TRACK: '1',
      RELAYCAST_BASE_URL: 'http://127.0.0.1:3890',
      RELAY_BROKER_API_KEY: 'the-key-of-the-broker',
    };
    async function startTeam(project, port, program) {
      machine.install(program, readFileSync(AGENT_SCRIPT, 'utf8'));
      const [folder] = machine.repository(project);
      const broker = machine.start(
        [findBrokerBinary(), 'init', '--persist', '--local-only', '--api-port', port],
        folder,
        env,
      );
      const call = (path, ...args) =>
        machine.run([
          'curl',
          '-sf',
          '-H',
          `x-api-key: ${env.RELAY_BROKER_API_KEY}`,
          `http://127.0.0.1:${port}/api/${path}`,
          ...args,
        ]);
      await until(() => call('spawned'), 'the broker');
      call('spawn', '--json', JSON.stringify({ name: 'Lead', cli: join(machine.home, 'bin', program), cwd: folder }));
      return { broker, screen: () => call('spawned/Lead/snapshot') };
    }
    const shop = await startTeam('shop', '3001', 'claude');
    const up = machine.start(['env', 'PATH=/nowhere', ...machine.program, 'up', '--act']);
    await up.printed(/Lead +.*~\/shop · main · Agent Relay/);
    const blog = await startTeam('blog', '3002', 'worker');
    await running('Lead', 'blog-Lead');

    expect(await command('say', 'blog-Lead', 'Only for the blog')).toMatchObject({ code: 0, stderr: '' });
    await until(() => blog.screen().includes('heard: Only for the blog'), 'the message');
    expect(shop.screen()).not.toContain('Only for');
    void shop.broker.stop('SIGKILL');
    await running('blog-Lead');
    expect(up.output.stderr).toBe('');
  });

  it('with --connect is only a host, and keeps the names that "host" gave', async () => {
    const { machine, command, running } = await setUp();
    const tracker = await startTestTracker({ relayServers: [{ id: 'laptop' }] });
    onTestFinished(tracker.stop);
    await machine.sandbox.admit(tracker.url);
    const [shop] = machine.repository('shop');
    machine.tmux(['new-session', '-d', '-n', 'Frontend', '-c', shop, 'claude']);
    await until(() => existsSync(join(machine.home, 'launches.jsonl')), 'the agent');
    const host = machine.cli(['host', '--port', '0']);
    await host.printed(/Watching 1 agent: Frontend/);
    await host.stop();

    const refused = await machine.cli(['up', '--connect', tracker.url], { TRACKER_TOKEN: 'wrong' }).finished;
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('refused') });
    const up = machine.cli(['up', '--connect', tracker.url], { TRACKER_TOKEN: tracker.token });
    await up.printed(/Dashboard/);
    await running('Frontend');
    expect(up.output.stdout + (await command('up')).stdout).not.toContain(tracker.token);
    expect(readdirSync(join(machine.home, '.local/state/progress-tracker/up'))).not.toContain('tracker');
  });
});
