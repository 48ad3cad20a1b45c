import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { MESSAGE_MARK } from '../../src/domain/observation.ts';
import { until } from '../support/wait.ts';
import { GUARDED_COMMAND } from './support/clis.ts';
import { setDesk } from './support/desk.ts';
import type { Conversation, Move } from './support/model.ts';
import { freshWork, fromTracker, TASK } from './support/scene.ts';

const CLAUDE = 'claude --dangerously-skip-permissions';
const HALFWAY = { say: 'I have read the schema. Next I will write the migration.' };
const DIALOG = /Do you want to proceed|Would you like to run/;
/** With a tick a second, this outlasts every step of the ladder. */
const WHOLE_LADDER = 30;
const LONG_TASK = Array.from(
  { length: 60 },
  (_, at) =>
    `${at + 1}. Requirement ${at + 1} (refunds): ${'the ledger keeps each entry as it was. '.repeat(2)}It is checked.`,
).join('\n');

const thinksOn = (conversation: Conversation): Move =>
  conversation.calls.length < 1 ? freshWork(conversation) : 'hang';
const post = (watcher, name, route, body = {}) =>
  watcher.tracker.api(`/api/relays/main/agents/${name}/${route}`, { method: 'POST', body: JSON.stringify(body) });

describe.each([
  ['claude', CLAUDE, '/exit'],
  ['codex', 'codex', '/quit'],
] as const)('real %s, started by hand in tmux', (cli, line, quit) => {
  it("is left alone after a person's Escape, refusal or quit", async () => {
    const desk = await setDesk([cli], (conversation) =>
      conversation.heard.some((text) => text.includes('Clean up'))
        ? { run: GUARDED_COMMAND, needsApproval: true }
        : thinksOn(conversation),
    );
    const names = ['Escaped', 'Refused', 'Quit', 'QuitToShell'];
    for (const name of names) await desk.open(name, line, { inShell: name === 'QuitToShell' });
    const watcher = await desk.watch(await desk.startHost(['--tmux', 'work']), {
      autoRestart: true,
      hungThreshold: '5m',
    });
    for (const name of names) await desk.prompt(name, name === 'Refused' ? 'Clean up the build folder' : TASK);
    await until(() => desk.model.conversations.length >= 7, 'all to be at work');
    await desk.shows('Refused', DIALOG);
    await watcher.ticks(3);

    desk.press('Escaped', 'Escape');
    desk.press('Refused', 'Escape');
    await desk.prompt('Quit', quit);
    await desk.prompt('QuitToShell', quit);
    await watcher.ticks(WHOLE_LADDER);
    for (const name of names) {
      const done = (await watcher.actions(name)).filter(({ type }) => /remind|interrupt|restart/.test(type));
      expect([name, done]).toEqual([name, []]);
    }
    expect(desk.model.conversations.flatMap(fromTracker)).toEqual([]);
    expect(watcher.alerts().filter((alert) => alert.condition === 'exited' && alert.severity !== 'info')).toEqual([]);
    expect(desk.tmux('list-windows', '-F', '#W')).not.toMatch(/^Quit$/m);
  });

  it("gets a person's long message as written, and keeps a long task through a fresh restart and a start", async () => {
    const desk = await setDesk([cli], () => ({ say: 'Which entry comes first?' }));
    await desk.open('Ann', line, { inShell: true });
    const watcher = await desk.watch(await desk.startHost());
    await desk.prompt('Ann', LONG_TASK);
    await until(async () => (await watcher.agent('Ann')).task, 'the task to be read');
    const handoffs = () =>
      new Set(desk.model.conversations.flatMap(fromTracker).filter((text) => text.includes(LONG_TASK)));

    expect((await post(watcher, 'Ann', 'restart', { strategy: 'fresh' })).ok).toBe(true);
    await until(() => handoffs().size === 1, 'the handoff');
    await until(async () => (await post(watcher, 'Ann', 'stop')).ok, 'the stop');
    await until(async () => (await post(watcher, 'Ann', 'start')).ok, 'the start');
    await until(() => handoffs().size === 2, 'the task to be given again');

    const text = `Look in @src first.\n${'Keep API_KEY=sk-live-0123456789abcdefghij as it is. '.repeat(20)}\n  Then stop (refactor)`;
    await desk.shows('Ann', /Which entry/);
    await until(async () => (await post(watcher, 'Ann', 'message', { text })).ok, 'the message to be taken');
    expect((await desk.heard('Look in @src')).heard.join('\n')).toContain(text);
  });
});

describe('real Claude Code in tmux', () => {
  it('is restarted in the worktree that it made, or moved into', async () => {
    const desk = await setDesk(['claude'], ({ heard, calls }) =>
      heard.some((text) => text.includes('Move out')) && calls.length === 0
        ? { tool: { name: 'EnterWorktree', input: { name: 'fix' } } }
        : { say: 'Which entry comes first?' },
    );
    await desk.open('Made', `${CLAUDE} -w`);
    await desk.open('Moved', CLAUDE, { inShell: true });
    const host = await desk.startHost();
    for (const [name, task] of [
      ['Made', TASK],
      ['Moved', 'Move out and fix it'],
    ]) {
      await desk.prompt(name, task);
      const isThere = (agent) =>
        agent.place.cwd.includes('worktrees') && agent.events.some(({ kind }) => kind === 'turn_end');
      const { place, sessionId } = await host.agent(name, isThere);
      const folder = () => desk.tmux('display-message', '-p', '-t', `work:${name}`, '#{pane_current_path}').trim();

      await host.client.restart(name, { message: `Go on, ${name}`, resumeSessionId: sessionId });
      expect((await desk.heard(`Go on, ${name}`)).heard.join()).toContain(task);
      expect(folder()).toBe(place.cwd);
      await host.client.restart(name, { message: `Begin again, ${name}` });
      await desk.heard(`Begin again, ${name}`);
      expect(folder()).toBe(place.cwd);
    }
    expect(desk.run('git', 'worktree', 'list').trim().split('\n')).toHaveLength(3);
  });

  it('is reminded past its feedback survey, which takes a digit for a rating', async () => {
    const desk = await setDesk(['claude'], () => ({ say: 'All done.' }));
    const survey = 'CLAUDE_FORCE_DISPLAY_SURVEY=1 CLAUDE_CODE_ENABLE_FEEDBACK_SURVEY_FOR_OTEL=1';
    await desk.open('Ann', `${survey} ${CLAUDE}`, { ready: /How is Claude doing/ });
    const watcher = await desk.watch(await desk.startHost());
    await until(
      async () => (await post(watcher, 'Ann', 'remind', { text: '1 more thing' })).ok,
      'the reminder to be taken',
    );
    expect(fromTracker(await desk.heard('1 more thing'))).toHaveLength(1);
  });

  it('is reminded in vim mode, at rest and in a hang', async () => {
    const desk = await setDesk(['claude'], (conversation) => {
      if (fromTracker(conversation).length > 0) return freshWork(conversation);
      if (conversation.heard.some((text) => text.includes('Think hard'))) return 'hang';
      return conversation.calls.length < 2 ? freshWork(conversation) : HALFWAY;
    });
    writeFileSync(join(desk.home, 'vim.json'), '{"editorMode":"vim"}');
    for (const name of ['Rests', 'Hangs']) await desk.open(name, `${CLAUDE} --settings ../vim.json`);
    await desk.prompt('Rests', TASK);
    await desk.prompt('Hangs', 'Think hard about the ledger');
    await desk.shows('Rests', /Next I will/);
    desk.press('Rests', 'Escape');
    await sleep(1000);
    expect(desk.screen('Rests')).not.toContain('INSERT');
    await desk.watch(await desk.startHost(), { hungThreshold: '5s' });

    for (const task of [TASK, 'Think hard']) {
      const reminder = () => desk.model.conversations.flatMap(fromTracker).find((text) => text.includes(task));
      expect((await until(reminder, `a reminder of "${task}"`, 90_000)).indexOf(MESSAGE_MARK)).toBe(0);
    }
  });
});
