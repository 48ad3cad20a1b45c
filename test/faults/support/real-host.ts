import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { recipeOf } from '../../../cli/demo/cast.ts';
import { PACKAGE_ROOT } from '../../../cli/package.ts';
import type { RelayStatus } from '../../../src/domain/views.ts';
import { HOST_TOKEN } from '../../support/host.ts';
import { startSandbox } from '../../support/sandbox.ts';
import { until } from '../../support/wait.ts';
import { REAL_TIME } from './real-broker.ts';
import type { Storm } from './storm.ts';
import { TASK } from './team.ts';

/** The first is never harmed. The second is crashed again and again. */
export const HOSTED_AGENTS = ['host-healthy', 'host-crashing'];

/** The host program over a private tmux, among processes of its own, behind a network that fails. */
export async function startRealHost(storm: Storm) {
  const sandbox = await startSandbox();
  const { home, node } = sandbox;
  const env = {
    PATH: `${dirname(node)}:/usr/bin:/bin`,
    HOME: home,
    TMUX_TMPDIR: home,
    LANG: 'C.UTF-8',
    SHELL: '/bin/sh',
  };
  function run(...argv: string[]) {
    const [program, ...args] = sandbox.command(argv);
    return execFileSync(program, args, { env, stdio: 'pipe' }).toString().trim();
  }
  const tmux = (...args: string[]) => run('tmux', '-f', '/dev/null', ...args);
  const counted = ['sh', '-c', 'echo started >> "$HOME/$0.starts"; exec "$@"'];
  tmux('new-session', '-d', '-s', 'work', '-n', 'spare', '-x', '100', '-y', '40');
  tmux('set-option', '-g', 'remain-on-exit', 'on');
  for (const name of HOSTED_AGENTS) {
    tmux('new-window', '-d', '-n', name, ...counted, name, node, ...recipeOf({ role: 'healthy', task: TASK }).args);
  }

  let child: ChildProcess;
  let url = '';
  async function start() {
    const program = [node, join(PACKAGE_ROOT, 'bin/progress-tracker.js'), 'host', '--port', '0', '--tmux', 'host-*'];
    const [command, ...args] = sandbox.command(program, { online: true });
    child = spawn(command, args, { env: { ...env, HOST_TOKEN } });
    let printed = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (printed += text));
    url = await until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(printed)?.[0], 'the host to listen');
  }
  await start();

  const oddsFor = ({ path }) => (path.endsWith('/action') ? 0.3 : 0.03);
  const server = await storm.serve('relays', 'host requests', oddsFor, ({ method, url: path, body }) => {
    const request = { method, headers: { authorization: `Bearer ${HOST_TOKEN}` }, body: body || undefined };
    return fetch(url + path, request).then(
      async (reply) => new Response(await reply.text(), { status: reply.status }),
      () => new Response('Bad gateway', { status: 502 }),
    );
  });

  return {
    server,
    config: {
      id: 'host',
      type: 'monitoring',
      url: server.url,
      apiKey: HOST_TOKEN,
      agents: { '*': { task: TASK, ...REAL_TIME } },
    },
    /** How often each agent's program has been started. */
    starts: () =>
      HOSTED_AGENTS.map((name) => readFileSync(join(home, `${name}.starts`), 'utf8').split('\n').length - 1),
    /** Crashes an agent, and kills the host before or while the tracker restarts it. */
    async strike(after: Promise<unknown>) {
      run('sh', '-c', `kill -SEGV ${tmux('display-message', '-p', '-t', `work:${HOSTED_AGENTS[1]}`, '#{pane_pid}')}`);
      storm.count('host', 'agent crash');
      await after;
      child.kill('SIGKILL');
      await once(child, 'close');
      storm.count('host', 'kill -9');
      await start();
    },
    async isSettled(status: () => Promise<RelayStatus[]>) {
      if (tmux('list-panes', '-a', '-F', '#{pane_dead}').includes('1')) return false;
      const relay = (await status()).find(({ id }) => id === 'host');
      const working = relay.agents.filter(({ status, lastActivity }) => status === 'working' && lastActivity);
      return relay.reachable && working.length === HOSTED_AGENTS.length && relay.incidents.length + relay.outbox === 0;
    },
    stop: () => sandbox.stop(),
  };
}
