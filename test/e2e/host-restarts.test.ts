import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Tmux } from '../../cli/host/backends/tmux-client.ts';
import { hasTmux, installAgentAs, launchesIn, startHost } from '../support/host.ts';
import { setUpTmux } from '../support/tmux.ts';
import { until } from '../support/wait.ts';

const requirements = (count) => Array.from({ length: count }, (_, at) => `${at}. It's "$rule" ${at}`).join('\n');
const hasEnded = (agent) => agent.process !== 'running';
const wasQuit = (agent) => agent.events.some((event) => event.kind === 'session_end' && event.onPurpose);

describe.skipIf(!hasTmux)('a restart in tmux', () => {
  it("passes a task of any length whole, with the agent's own PATH, and stops nothing that it cannot start", async () => {
    const { home, project, tmux, launched } = setUpTmux();
    const claude = installAgentAs('claude', home);
    tmux('new-session', '-d', '-s', 'Cleo', 'claude', '--verbose');
    const host = await startHost(project, home);
    await host.agent('Cleo');

    for (const [index, message] of [requirements(300), requirements(3000)].entries()) {
      await host.client.restart('Cleo', { message });
      expect((await launched(index + 2)).at(-1)).toBe(message);
    }
    const huge = `[Progress Tracker] ${requirements(5000)} (ref abcd)`;
    await host.client.restart('Cleo', { message: huge });
    const line = (await launched(4)).at(-1);
    const [, path] = /^\[Progress Tracker\] .* the file "(.+?)".* \(ref abcd\)$/.exec(line);
    expect([readFileSync(path, 'utf8'), statSync(path).mode & 0o777]).toEqual([`${huge}\n`, 0o600]);
    expect(path.startsWith(project)).toBe(false);

    const { runId } = await host.agent('Cleo');
    renameSync(claude, `${claude}.old`);
    await expect(host.client.restart('Cleo', {})).rejects.toThrow('claude is not on its PATH');
    expect(await host.poll()).toMatchObject([{ process: 'running', runId }]);
  });

  it('keeps an agent in the worktree that it moved into', async () => {
    const { home, project, tmux, launched } = setUpTmux();
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@b', ...args], { cwd: project });
    git('init', '-q');
    git('commit', '-q', '--allow-empty', '-m', 'Begin');
    git('worktree', 'add', '-q', '../fix');
    tmux('new-session', '-d', '-s', 'Cleo', installAgentAs('claude', home), '-w', '--verbose');
    const host = await startHost(project, home);
    await host.agent('Cleo');
    await host.order('Cleo', 'do:enter');
    await host.agent('Cleo', (agent) => agent.place.cwd === join(home, 'fix'));

    await host.client.restart('Cleo', { resumeSessionId: 's-1' });
    expect(await launched(2)).toEqual(['--verbose', '--resume', 's-1']);
    expect(tmux('display-message', '-p', '-t', 'Cleo', '#{pane_current_path}').trim()).toBe(join(home, 'fix'));
  });

  it('is finished, with its handoff, by the next host when one is killed in the middle', async () => {
    const { home, project, tmux, launched } = setUpTmux();
    tmux('new-session', '-d', '-s', 'Cleo', installAgentAs('claude', home), '--verbose');
    const host = await startHost(project, home);
    await host.agent('Cleo');
    await host.order('Cleo', 'do:linger');
    await host.agent('Cleo', (agent) => agent.screen.lines.includes('lingering'));
    const cutOff = host.client.restart('Cleo', { message: 'The handoff' }).catch(() => {});
    await until(() => existsSync(join(home, 'asked-to-end')), 'the stop');
    await host.restart(async () => {
      await cutOff;
      const [pid, dead] = tmux('display-message', '-p', '-t', 'Cleo', '#{pane_pid} #{pane_dead}').trim().split(' ');
      if (dead !== '1') process.kill(Number(pid), 'SIGKILL');
    });
    expect((await launched(2)).at(-1)).toBe('The handoff');
  });

  it("takes a server's crash for one, and starts its agents again at the same time", async () => {
    const { home, project, tmux, launched } = setUpTmux();
    const claude = installAgentAs('claude', home);
    tmux('new-session', '-d', '-s', 'work', '-n', 'Ann', claude);
    tmux('new-window', '-d', '-n', 'Bob', 'bash', '--norc');
    tmux('send-keys', '-t', 'work:Bob', 'claude', 'Enter');
    const host = await startHost(project, home);
    await host.agent('Ann');
    await host.agent('Bob');

    await host.restart(async () => {
      const [pid, startedAt] = tmux('display-message', '-p', '#{pid} #{start_time}').split(' ').map(Number);
      process.kill(pid, 'SIGKILL');
      await until(
        () => Date.now() / 1000 > startedAt + 2 && !tmux('new-session', '-d', '-s', 'new', 'sleep 600'),
        'tmux',
      );
    });
    for (const name of ['Ann', 'Bob'])
      expect(await host.agent(name, hasEnded)).toMatchObject({ process: 'exited', events: [] });
    await Promise.all([host.client.start('Ann', {}), host.client.start('Bob', {})]);
    await launched(4);
  });

  it("tells a person's quit from a crash, and takes a plain shell for no agent", async () => {
    const { home, project, tmux } = setUpTmux();
    const claude = installAgentAs('claude', home);
    tmux('new-session', '-d', '-s', 'work', '-n', 'Plain', 'bash', '--norc');
    for (const name of ['Quits', 'Crashes', 'Closed']) tmux('new-window', '-d', '-n', name, claude);
    for (const name of ['QuitsToShell', 'CrashesToShell']) {
      tmux('new-window', '-d', '-n', name, 'bash', '--norc');
      tmux('send-keys', '-t', `work:=${name}`, 'claude', 'Enter');
    }
    await until(() => launchesIn(home).length === 5, 'the agents');
    const host = await startHost(project, home, ['--tmux', 'work']);
    for (const name of ['Quits', 'Crashes', 'QuitsToShell', 'CrashesToShell']) {
      await host.agent(name);
      tmux('send-keys', '-t', `work:=${name}`, name.startsWith('Quits') ? 'do:quit' : 'do:exit', 'Enter');
      const ended = await host.agent(name, hasEnded);
      expect([name, ended.process, wasQuit(ended)]).toEqual([name, 'exited', name.startsWith('Quits')]);
    }
    tmux('kill-window', '-t', 'work:Closed');
    expect(await host.agent('Closed', hasEnded)).toMatchObject({ process: 'released' });
    expect(host.seen.has('Plain')).toBe(false);
    expect(tmux('list-windows', '-F', '#W').trim().split('\n')).toEqual(['Plain', 'QuitsToShell', 'CrashesToShell']);
  });

  it('learns the exit status of every pane, though tmux misses some ends', async () => {
    const { home, tmux } = setUpTmux();
    tmux('new-session', '-d', '-s', 'work', 'sleep 600', ';', 'set-option', '-g', 'remain-on-exit', 'on');
    const client = new Tmux(join(home, `tmux-${process.getuid()}`, 'default'));
    for (let count = 0; count < 25; count++) {
      const id = tmux('new-window', '-P', '-F', '#{pane_id}', 'exec <&- >&- 2>&-; exit 3').trim();
      const ended = async () => (await client.panes()).find((pane) => pane.id === id && (pane.status || pane.signal));
      expect(await until(ended, 'its status')).toMatchObject({ dead: '1' });
    }
  });

  it('does not pass off a handoff that a wrapper script never reads as delivered', async () => {
    const { home, project, tmux } = setUpTmux();
    writeFileSync(join(project, 'loop.sh'), 'while :; do echo ">"; sleep 600 </dev/null; done');
    tmux('new-session', '-d', '-s', 'Loop', 'sh', 'loop.sh');
    const host = await startHost(project, home, ['--tmux', 'Loop']);
    await host.agent('Loop');
    expect(await host.client.restart('Loop', { message: 'The handoff' })).toEqual({ messageCarried: false });
    await expect(host.order('Loop', 'The handoff')).rejects.toThrow('not reading its terminal');
  });
});
