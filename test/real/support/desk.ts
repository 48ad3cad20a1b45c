import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFailed, onTestFinished } from 'vitest';
import { PACKAGE_ROOT } from '../../../cli/package.ts';
import { HOST_TOKEN, hostAt } from '../../support/host.ts';
import { startProgram } from '../../support/program.ts';
import { startSandbox } from '../../support/sandbox.ts';
import { until } from '../../support/wait.ts';
import { startWatcher } from '../../support/watcher.ts';
import { type CliName, environmentFor, prepareCli } from './clis.ts';
import { type Conversation, type Move, startModel } from './model.ts';

const READY = /shift\+tab to cycle|\? for shortcuts|Ask Codex/;

/** A developer's machine: a git project, tmux, and the real CLIs on the PATH, to be started as people start them. */
export async function setDesk(clis: CliName[], script: (conversation: Conversation) => Move) {
  const model = await startModel(script);
  onTestFinished(() => model.close());
  const sandbox = await startSandbox();
  const { home, node } = sandbox;
  const project = join(home, 'shop');
  const folders = [dirname(node), '/usr/bin', '/bin'];
  const ourEnv = { PATH: folders.join(':'), HOME: home, TMUX_TMPDIR: home, LANG: 'C.UTF-8', SHELL: '/bin/bash' };
  for (const cli of clis) folders.unshift(dirname((await prepareCli(cli, home, model.url, false)).cli));
  const env = { ...ourEnv, ...environmentFor(model.url), PATH: folders.join(':') };

  /** Runs a command as the developer, in the project. */
  function run(...argv: string[]) {
    const [program, ...args] = sandbox.command(argv, { cwd: project });
    return execFileSync(program, args, { env, stdio: 'pipe' }).toString();
  }
  const tmux = (...args: string[]) => run('tmux', '-f', '/dev/null', ...args);
  const screen = (name: string) => tmux('capture-pane', '-p', '-t', `work:${name}`);
  const press = (name: string, ...keys: string[]) => tmux('send-keys', '-t', `work:${name}`, ...keys);
  const shows = (name: string, pattern: RegExp) =>
    until(() => pattern.test(screen(name)), `${name} to show ${pattern}`);

  let screens = '';
  onTestFailed(() => console.error(screens));
  onTestFinished(async () => {
    const names = tmux('list-windows', '-F', '#{window_name}').trim().split('\n');
    screens = names.map((name) => `=== ${name}\n${screen(name).trimEnd()}`).join('\n');
    await sandbox.stop();
  });
  await sandbox.admit(model.url);
  run('git', 'init', '-q', '-b', 'main');
  run('git', '-c', 'user.name=dev', '-c', 'user.email=dev@example.com', 'commit', '-q', '--allow-empty', '-m', 'Begin');
  // This window keeps the server alive, so that nothing is ever started outside the sandbox's network.
  tmux('new-session', '-d', '-s', 'work', '-n', 'spare', '-x', '120', '-y', '40');

  /** `progress-tracker`, which sees only the sandbox's processes. The CLIs are not on its PATH. */
  function program(args: string[], extraEnv: NodeJS.ProcessEnv = {}) {
    const argv = [node, join(PACKAGE_ROOT, 'bin/progress-tracker.js'), ...args];
    return startProgram(sandbox.command(argv, { cwd: project, online: true }), '/', { ...ourEnv, ...extraEnv });
  }

  return {
    model,
    home,
    project,
    sandbox,
    run,
    tmux,
    screen,
    press,
    shows,
    program,
    /** Opens a window with a command, or with a shell into which the command is typed. */
    async open(name: string, line: string, { inShell = false, ready = READY } = {}) {
      tmux('new-window', '-d', '-n', name, '-c', project, ...(inShell ? ['bash', '--norc'] : [line]));
      if (inShell) press(name, line, 'Enter');
      await shows(name, ready);
    },
    /** Pastes a prompt and sends it, as a person would. */
    async prompt(name: string, text: string) {
      tmux('set-buffer', '--', text);
      tmux('paste-buffer', '-d', '-p', '-t', `work:${name}`);
      await sleep(1000);
      press(name, 'Enter');
    },
    /** The first request to the model that has these words in it. */
    heard: (words: string) =>
      until(
        () => model.conversations.find(({ heard }) => heard.some((text) => text.includes(words))),
        `the model to hear "${words.slice(0, 60)}"`,
        120_000,
      ),
    /** A listening host, and the tracker's client for it. */
    async startHost(args: string[] = []) {
      const running = program(['host', '--port', '0', ...args], { HOST_TOKEN });
      const [url] = await running.printed(/http:\/\/127\.0\.0\.1:\d+/);
      return { ...hostAt(url), program: running };
    },
    /** The real Worker, watching a host. The CLIs' hooks can reach it. */
    async watch({ url }: { url: string }, settings = {}) {
      const watcher = await startWatcher({ url, apiKey: HOST_TOKEN }, { restartGrace: '60s', ...settings });
      onTestFinished(() => watcher.stop());
      await sandbox.admit(watcher.tracker.url);
      return watcher;
    },
  };
}
