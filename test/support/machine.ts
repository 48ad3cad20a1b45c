import { type ChildProcess, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../cli/package.ts';
import { until } from './wait.ts';

const UNSHARE = ['--pid', '--fork', '--mount-proc', '--kill-child'];
const IS_ROOT = process.getuid?.() === 0;

/** `up` looks through the machine's processes, so root runs it only where it can be shown just the test's own. */
export const hasMachine =
  process.platform === 'linux' && (!IS_ROOT || spawnSync('unshare', [...UNSHARE, 'true']).status === 0);

export type Machine = Awaited<ReturnType<typeof openMachine>>;

export function childrenOf(pid: number | undefined) {
  return readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean).map(Number);
}

/** A user's machine: a scratch home with tmux's sockets in it and, for root, a process namespace. Call `close`. */
export async function openMachine(variables: NodeJS.ProcessEnv = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'machine-')));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TMUX_TMPDIR: home,
    SHELL: '/bin/sh',
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    ...variables,
  };
  const holder = IS_ROOT
    ? spawn('unshare', [...UNSHARE, 'sh', '-c', 'sleep 7200 & wait'], { stdio: 'ignore' })
    : undefined;
  const init =
    holder &&
    (await until(() => childrenOf(childrenOf(holder.pid)[0]).length > 0 && childrenOf(holder.pid)[0], 'the namespace'));
  const inside = (command: string[], cwd: string) =>
    init ? ['nsenter', '-t', String(init), '-p', '-m', `--wd=${cwd}`, ...command] : command;
  const children: ChildProcess[] = [];
  const sockets = new Set<string>();

  function run(command: string[], cwd = home) {
    const [program, ...args] = inside(command, cwd);
    return execFileSync(program, args, { cwd, env, stdio: 'pipe' }).toString();
  }

  function start(command: string[], cwd = home, more: NodeJS.ProcessEnv = {}) {
    const [program, ...args] = inside(command, cwd);
    const child = spawn(program, args, { cwd, env: { ...env, ...more }, detached: true });
    children.push(child);
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    const finished = once(child, 'close').then(([code]) => ({ code, ...output }));
    /** As seen from outside the namespace. */
    const pid = () => (init ? childrenOf(child.pid)[0] : (child.pid as number));
    return {
      output,
      finished,
      pid,
      type: (text: string) => child.stdin.write(text),
      stop(signal: NodeJS.Signals = 'SIGINT') {
        process.kill(pid(), signal);
        return finished;
      },
      async printed(pattern: RegExp, timeoutMs?: number) {
        const found = () => pattern.exec(output.stdout + output.stderr);
        await until(() => found() || child.exitCode !== null, String(pattern), timeoutMs).catch(() => {});
        const match = found();
        if (!match) throw new Error(`${pattern} was not printed:\n${output.stdout}${output.stderr}`);
        return match;
      },
    };
  }

  const git = (cwd: string, ...args: string[]) =>
    run(['git', '-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], cwd);

  return {
    home,
    run,
    start,
    /** This checkout's `progress-tracker`. */
    cli: (args: string[], more: NodeJS.ProcessEnv = {}) =>
      start([process.execPath, join(PACKAGE_ROOT, 'bin/progress-tracker.js'), ...args], home, more),
    /** A shell command in a terminal of its own, under no tmux. */
    terminal: (line: string, cwd = home, more: NodeJS.ProcessEnv = {}) =>
      start(['script', '-qefc', line, '/dev/null'], cwd, more),
    tmux(args: string[], socket = 'default') {
      sockets.add(socket);
      return run(['tmux', '-f', '/dev/null', '-L', socket, ...args]);
    },
    /** A repository on `main`, then a worktree beside it for each branch. */
    repository(name: string, ...branches: string[]) {
      const root = join(home, name);
      mkdirSync(root, { recursive: true });
      git(root, 'init', '-q', '-b', 'main');
      git(root, 'commit', '-q', '--allow-empty', '-m', 'Begin');
      const trees = branches.map((_, index) => `${root}-tree${index + 1}`);
      for (const [index, tree] of trees.entries()) git(root, 'worktree', 'add', '-q', '-b', branches[index], tree);
      return [root, ...trees];
    },
    async close() {
      for (const socket of sockets) spawnSync('tmux', ['-L', socket, 'kill-server'], { env });
      const alive = [holder, ...children].filter((child) => child?.exitCode === null && child.signalCode === null);
      const ended = alive.map((child) => once(child as ChildProcess, 'exit'));
      for (const child of alive) child?.kill('SIGKILL');
      await Promise.all(ended);
      rmSync(home, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}
