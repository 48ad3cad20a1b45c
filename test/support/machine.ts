import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PACKAGE_ROOT } from '../../cli/package.ts';
import { startSandbox } from './sandbox.ts';
import { until } from './wait.ts';

export type Machine = Awaited<ReturnType<typeof openMachine>>;

/** A user's machine, in a sandbox, so that `up` finds only what is started here. Call `close` at the end. */
export async function openMachine(variables: NodeJS.ProcessEnv = {}) {
  const sandbox = await startSandbox();
  const { home, node } = sandbox;
  const PATH = [join(home, 'bin'), dirname(node), '/usr/bin', '/bin'].join(':');
  const env = {
    PATH,
    HOME: home,
    TMUX_TMPDIR: home,
    SHELL: '/bin/sh',
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    ...variables,
  };

  function run(command: string[], cwd = home, input = '') {
    const [program = '', ...args] = sandbox.command(command, { cwd });
    return execFileSync(program, args, { env, input, stdio: 'pipe' }).toString();
  }

  function start(command: string[], cwd = home, more: NodeJS.ProcessEnv = {}, { online = false } = {}) {
    const [program = '', ...args] = sandbox.command(command, { cwd, online });
    const child = spawn(program, args, { env: { ...env, ...more }, detached: true });
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    const finished = once(child, 'close').then(([code]) => ({ code, ...output }));
    /** As seen from outside the sandbox. */
    const pid = () => Number.parseInt(readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8'), 10);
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
    run(['git', '-c', 'user.name=dev', '-c', 'user.email=dev@example.com', ...args], cwd);
  const program = [node, join(PACKAGE_ROOT, 'bin/progress-tracker.js')];

  return {
    home,
    sandbox,
    /** This checkout's `progress-tracker`, as a command line. */
    program,
    run,
    start,
    git,
    cli: (args: string[], more: NodeJS.ProcessEnv = {}) => start([...program, ...args], home, more),
    /** A shell command in a terminal of its own, under no tmux. */
    terminal: (line: string, cwd = home, more: NodeJS.ProcessEnv = {}) =>
      start(['script', '-qefc', line, '/dev/null'], cwd, more),
    tmux: (args: string[], socket = 'default') => run(['tmux', '-f', '/dev/null', '-L', socket, ...args]),
    /** Puts a Node script on the PATH. */
    install(name: string, script: string) {
      run(['sh', '-c', 'mkdir -p bin && cat > "bin/$0" && chmod +x "bin/$0"', name], home, `#!${node}\n${script}`);
    },
    /** A repository on `main`, then a worktree beside it for each branch. */
    repository(name: string, ...branches: string[]) {
      const root = join(home, name);
      git(home, 'init', '-q', '-b', 'main', name);
      git(root, 'commit', '-q', '--allow-empty', '-m', 'Begin');
      const trees = branches.map((_, index) => `${root}-tree${index + 1}`);
      for (const [index, tree] of trees.entries())
        git(root, 'worktree', 'add', '-q', '-b', branches[index] ?? '', tree);
      return [root, ...trees];
    },
    close: () => sandbox.stop(),
  };
}
