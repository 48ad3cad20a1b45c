import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { AGENT_SCRIPT, hasTmux, installAgentAs, startHost } from '../support/host.ts';
import { startServer } from '../support/loopback.ts';
import { setUpTmux } from '../support/tmux.ts';
import { until } from '../support/wait.ts';

const FLOOD = Array.from({ length: 300 }, (_, index) => `line ${index + 1}`);
const HANDOFF = `It's "$(touch pwned)" #(touch pwned) \`touch pwned\`\nkill-server;`;

describe.skipIf(!hasTmux)('the host beside real tmux', () => {
  it('finds the agent CLIs of its project, and respawns them with a handoff that stays text', async () => {
    const { home, project, tmux, launched } = setUpTmux();
    const claude = installAgentAs('claude', home);
    tmux('new-session', '-d', '-s', 'work', '-n', 'Cleo', `${claude} --model 'big one' "Round the totals"`);
    tmux('new-window', '-d', '-n', 'Editor', process.execPath, AGENT_SCRIPT);
    tmux('new-window', '-d', '-n', 'Elsewhere', '-c', home, claude);
    await launched(3);
    const host = await startHost(project, home);
    const first = await host.agent('Cleo');
    expect([...host.seen.keys()]).toEqual(['Cleo']);
    expect(first).toMatchObject({ cli: 'claude', task: 'Round the totals', atShell: false, personAttached: false });

    tmux('rename-window', '-t', 'work:Cleo', 'Renamed');
    expect(await host.client.restart('Cleo', { message: HANDOFF, resumeSessionId: 's-1' })).toEqual({
      messageCarried: true,
    });
    expect(await launched(4)).toEqual(['--model', 'big one', '--resume', 's-1', '--', HANDOFF]);
    expect((await host.agent('Cleo')).runId).not.toBe(first.runId);

    await host.restart(async () => tmux('kill-server'));
    await host.agent('Cleo', (agent) => agent.process === 'exited');
    await host.client.start('Cleo', {});
    expect(await launched(5)).toEqual([
      '--model',
      'big one',
      '--session-id',
      expect.any(String),
      '--',
      'Round the totals',
    ]);
    await host.client.stop('Cleo');
    expect(await host.poll()).toMatchObject([{ name: 'Cleo', process: 'released' }]);
    expect(existsSync(join(project, 'pwned'))).toBe(false);
  });

  it('captures, types to and respawns any program in a matching pane', async () => {
    const { home, project, tmux, launched } = setUpTmux();
    const command = `MODE=x ${process.execPath} ${AGENT_SCRIPT} "$HOME"`;
    tmux('new-session', '-d', '-s', 'other', 'sleep 600');
    tmux('set-option', '-g', 'history-limit', '400');
    tmux('new-session', '-d', '-s', 'agent-a', command);
    const host = await startHost(project, home, ['--tmux', 'agent-*']);
    await host.agent('agent-a');

    for (const count of [1, 2, 3]) {
      await host.order('agent-a', `Round ${count};`);
      await host.order('agent-a', 'do:flood');
      await until(async () => (await host.logs('agent-a')).split('line 300\n').length > count, 'the flood');
      if (count === 1) await host.restart();
    }
    const lines = (await host.logs('agent-a')).split('\n');
    expect(lines.filter((line) => /^(?:line|heard)/.test(line))).toEqual(
      [1, 2, 3].flatMap((count) => [`heard: Round ${count};`, ...FLOOD]),
    );

    await host.order('agent-a', 'do:hint');
    const { screen } = await host.agent('agent-a', (agent) => agent.screen.lines.includes('Try the tests'));
    expect(screen.dim).toEqual([[screen.lines.indexOf('Try the tests'), 0, 13]]);
    tmux('copy-mode', '-t', 'agent-a');
    await expect(host.client.type('agent-a', 'Hello')).rejects.toThrow('a person is at its terminal');
    tmux('send-keys', '-t', 'agent-a', '-X', 'cancel');

    await host.order('agent-a', 'do:brackets');
    await host.agent('agent-a', ({ screen }) => screen.lines.filter(Boolean).slice(-2).join() === '> do:brackets,>');
    await host.order('agent-a', 'yes');
    await host.agent('agent-a', ({ screen }) => screen.lines.includes('heard: ^[[200~yes^[[201~'));

    await host.client.restart('agent-a', {});
    await host.agent('agent-a');
    expect((await host.logs('agent-a')).match(/^line 150$|^Try the tests$/gm)).toHaveLength(4);
    await host.order('agent-a', 'do:exit');
    await host.agent('agent-a', (agent) => agent.process === 'exited');
    expect(await host.client.start('agent-a', { message: HANDOFF })).toEqual({ messageCarried: false });
    expect(await launched(3)).toEqual([home]);
    await host.agent('agent-a');
    expect([...host.seen.keys()]).toEqual(['agent-a']);
  });

  it('is not kept from tmux by the connection file of a broker that was killed', async () => {
    const { home, project, tmux } = setUpTmux();
    const stateDir = join(project, '.agentworkforce/relay');
    mkdirSync(stateDir, { recursive: true });
    const gone = await startServer();
    await gone.close();
    writeFileSync(join(stateDir, 'connection.json'), JSON.stringify({ url: gone.url, pid: spawnSync('true').pid }));
    tmux('new-session', '-d', '-s', 'Cleo', installAgentAs('claude', home));
    const host = await startHost(project, home);
    expect(await host.agent('Cleo')).toMatchObject({ cli: 'claude' });
  });

  it('watches a pane too small to show a dialog, but does not type into it', async () => {
    const { home, project, tmux } = setUpTmux();
    tmux('new-session', '-d', '-s', 'Cleo', '-x', '80', '-y', '3', installAgentAs('claude', home));
    const host = await startHost(project, home);
    await host.agent('Cleo');
    await expect(host.client.type('Cleo', 'Hello')).rejects.toThrow('too small');
  });

  it('takes any name as it is', async () => {
    const { home, project, tmux } = setUpTmux();
    const names = ['__proto__', '../a b/%20é#{host};'];
    for (const [index, name] of names.entries()) {
      tmux('new-session', '-d', '-s', `s${index}`, process.execPath, AGENT_SCRIPT);
      tmux('set-option', '-p', '-t', `s${index}`, '@agent-name', name.replace(/;$/, '\\;'));
    }
    const host = await startHost(project, home);
    for (const name of names) {
      await host.agent(name);
      await host.order(name, 'do:exit');
      await host.agent(name, (agent) => agent.process === 'exited');
      await host.client.start(name, {});
    }
    expect(tmux('list-panes', '-a', '-F', '#{window_name}').trim().split('\n').sort()).toEqual(names.sort());
    expect([...host.seen.keys()].sort()).toEqual(names);
  });

  it('starts an agent again in the shell it quit to, and lets no text reach that shell', async () => {
    const { home, project, tmux, launched } = setUpTmux();
    const codex = installAgentAs('codex', home);
    const typeInShell = (line) => tmux('send-keys', '-t', 'hand', line, 'Enter');
    tmux('new-session', '-d', '-s', 'other', 'sleep 600');
    tmux('new-session', '-d', '-s', 'hand', 'bash', '--norc');
    tmux('new-session', '-d', '-s', 'hand-build', 'bash', '--norc');
    tmux('send-keys', '-t', 'hand-build', 'sleep 600', 'Enter');
    typeInShell(`${codex} --search 'Fix the parser'`);
    const host = await startHost(project, home, ['--tmux', 'hand*']);
    await host.agent('hand');

    const build = await host.agent('hand-build', (agent) => agent.cli === 'sleep');
    expect(build.can).toMatchObject({ type: false, start: false });
    await expect(host.client.type('hand-build', 'touch pwned')).rejects.toThrow('could reach a shell');

    typeInShell('do:exit');
    await host.agent('hand', (agent) => agent.process === 'exited' && agent.atShell);
    await expect(host.client.type('hand', 'touch pwned')).rejects.toThrow('could reach a shell');
    expect(await host.client.restart('hand', { message: HANDOFF, resumeSessionId: 's-1' })).toEqual({
      messageCarried: true,
    });
    expect(await launched(2)).toEqual(['resume', 's-1', '--search', '--', HANDOFF]);
    await host.client.restart('hand', {});
    expect(await launched(3)).toEqual(['--search', '--', 'Fix the parser']);

    await host.agent('hand');
    typeInShell('do:freeze');
    await host.agent('hand', (agent) => agent.screen.lines.includes('frozen'));
    await expect(host.order('hand', 'touch pwned')).rejects.toThrow('not reading its terminal');
    typeInShell('touch pwned');
    await host.client.restart('hand', {});
    await launched(4);
    expect((await host.logs('hand')).match(/^Error: boom$/gm)).toHaveLength(1);

    tmux('kill-session', '-t', '=hand');
    await host.agent('hand', (agent) => agent.process === 'released');
    expect(existsSync(join(project, 'pwned'))).toBe(false);
  });
});
