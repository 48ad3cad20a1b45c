import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';

const NOBODY = 65_534;
const isRoot = process.getuid?.() === 0;
const NAMESPACES = [
  ...(isRoot ? [] : ['--map-current-user', '--keep-caps']),
  '--net',
  '--pid',
  '--mount-proc',
  '--fork',
];

/** The first process. It lends `nobody` a Node that may be in root's home, and lasts until its input closes. */
const INIT = 'ip link set lo up && mount --bind "$0" "$1" && echo ready && cat; exit';
const FORWARDER = `const { connect, createServer } = require('node:net');
const [port, path] = process.argv.slice(1);
createServer((near) => {
  const far = connect(path).on('error', () => near.destroy());
  near.on('error', () => far.destroy()).pipe(far).pipe(near);
}).listen(Number(port), '127.0.0.1', () => console.log('ready'));`;

/** Linux only, and some distributions allow it to root alone. */
export const hasSandbox = spawnSync('unshare', [...NAMESPACES, 'ip', 'link', 'set', 'lo', 'up']).status === 0;

/**
 * A scratch home, with processes and a loopback-only network of its own. Codex's daemon looks for updates whatever it
 * is told, and outlives the terminal that started it; in here it reaches nothing, and ends with the rest.
 */
export async function startSandbox() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'box-')));
  const [home, nodeFolder] = [join(root, 'home'), join(root, 'node')];
  for (const folder of [home, nodeFolder]) mkdirSync(folder);
  if (isRoot) for (const folder of [root, home]) chownSync(folder, NOBODY, NOBODY);
  const lent = [dirname(dirname(realpathSync(process.execPath))), nodeFolder];
  const holder = spawn('unshare', [...NAMESPACES, '--kill-child', 'sh', '-c', INIT, ...lent]);
  const ended = once(holder, 'close');
  await ready(holder);
  const init = readFileSync(`/proc/${holder.pid}/task/${holder.pid}/children`, 'utf8').trim();
  const node = join(nodeFolder, 'bin/node');
  const closers: (() => unknown)[] = [];

  /** The command line that runs `argv` inside, as `nobody` if the tests run as root. `online` keeps the tests' network. */
  function command(argv: string[], { cwd = home, online = false } = {}) {
    const enter = [...(isRoot ? [] : ['--user', '--preserve-credentials']), ...(online ? [] : ['--net'])];
    const user = isRoot ? [`--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'] : [];
    // A conda build of Node would look for OpenSSL's settings where it was installed.
    const drop = ['setpriv', ...user, '--pdeathsig=KILL', 'env', '-C', cwd, 'OPENSSL_CONF=/dev/null'];
    return ['nsenter', '--target', init, '--pid', '--mount', ...enter, ...drop, ...argv];
  }

  return {
    home,
    node,
    command,
    /** Makes a loopback server of the test's reachable inside, at the same address. */
    async admit(url: string) {
      const { port } = new URL(url);
      const path = join(root, `${port}.sock`);
      const bridge = createServer((near) => {
        const far = connect(Number(port), '127.0.0.1').on('error', () => near.destroy());
        near.on('error', () => far.destroy());
        near.pipe(far).pipe(near);
      });
      await once(bridge.listen({ path, writableAll: true }), 'listening');
      closers.push(() => bridge.close());
      const [program = '', ...args] = command([node, '-e', FORWARDER, port, path]);
      await ready(spawn(program, args, { env: { PATH: process.env.PATH } }));
    },
    async stop() {
      holder.stdin.end();
      await ended;
      for (const close of closers) close();
      rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

function ready({ stdout, stderr }: ChildProcessWithoutNullStreams) {
  return Promise.race([once(stdout, 'data'), text(stderr).then((cause) => Promise.reject(new Error(cause)))]);
}
