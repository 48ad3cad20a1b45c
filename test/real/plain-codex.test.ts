import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { until } from '../support/wait.ts';
import { startWatcher } from '../support/watcher.ts';
import { GUARDED_COMMAND } from './support/clis.ts';
import { setDesk } from './support/desk.ts';
import type { Conversation, Move } from './support/model.ts';

const NAMES = ['Ann', 'Bob', 'Cat'];
const QUESTION = {
  id: 'db',
  header: 'Database',
  question: 'Which database?',
  options: ['Postgres', 'SQLite'].map((label) => ({ label, description: `Use ${label}` })),
};
const PATCH = '*** Begin Patch\n*** Add File: notes.txt\n+hello\n*** End Patch';

/** Each agent leaves a command running that bears its name, and then thinks for ever. */
function busy({ heard, calls }: Conversation): Move {
  const index = NAMES.findIndex((name) => heard.some((text) => text.includes(`Work as ${name}`)));
  return calls.length === 0 ? { run: `sleep 900${index}` } : 'hang';
}

/** Does what the last prompt names, once. */
function obedient({ heard, calls }: Conversation): Move {
  const orders = heard.filter((text) => text.startsWith('Please'));
  if (calls.length >= orders.length) return { say: 'All done.' };
  if (orders.at(-1)?.includes('ask')) return { tool: { name: 'request_user_input', input: { questions: [QUESTION] } } };
  if (orders.at(-1)?.includes('edit')) return { script: `text(await tools.apply_patch(${JSON.stringify(PATCH)}));` };
  return { run: GUARDED_COMMAND, needsApproval: true };
}

describe('plain codex, with its shared daemon', () => {
  it('has each of three panes in one folder read, stopped and restarted by itself', async () => {
    const desk = await setDesk(['codex'], busy);
    for (const name of NAMES) await desk.open(name, 'codex', { inShell: name === 'Bob' });
    const host = await desk.startHost();
    for (const name of NAMES) await desk.prompt(name, `Work as ${name}`);
    const promptsOf = (agent) => agent.events.filter(({ kind }) => kind === 'prompt').map(({ text }) => text);
    const sleepers = () => NAMES.filter((_, index) => desk.run('ps', '-Ao', 'args').includes(`\nsleep 900${index}`));
    for (const name of NAMES) {
      expect(promptsOf(await host.agent(name, (agent) => promptsOf(agent).length > 0))).toEqual([`Work as ${name}`]);
    }
    await until(() => sleepers().length === 3, 'the commands');
    const { sessionId } = host.seen.get('Ann');

    // The daemon is a child of the first pane.
    await host.client.restart('Ann', { message: 'Carry on, Ann', resumeSessionId: sessionId });
    expect((await desk.heard('Carry on, Ann')).heard).toContain('Work as Ann');
    await until(() => sleepers().join() === 'Bob,Cat', "Ann's command alone to end");
    expect(await host.agent('Ann', (agent) => agent.can.inbox)).toMatchObject({ sessionId });

    // Nothing ties a session that was picked up again in this way to its new terminal.
    desk.run('kill', '-9', desk.tmux('display-message', '-p', '-t', 'work:Ann', '#{pane_pid}').trim());
    await desk.open('Dan', 'codex resume --last', { ready: /Work as/ });
    await host.agent('Dan', (agent) => agent.process === 'running');
    await expect(host.client.stop('Dan')).rejects.toThrow('cannot be told');
    expect(desk.screen('Dan')).toMatch(/esc to interrupt/);

    await host.client.stop('Bob');
    await until(() => sleepers().join() === 'Cat', "Bob's command alone to end");
    expect(desk.screen('Cat')).toMatch(/esc to interrupt/);
    await host.agent('Bob', (agent) => agent.process === 'released');
    expect(NAMES.flatMap((name) => host.seen.get(name).events).filter(({ kind }) => kind === 'interrupted')).toEqual(
      [],
    );
  });

  it('has its dialogs answered, and takes messages, with nothing typed', async () => {
    const desk = await setDesk(['codex'], obedient);
    await desk.open('Ann', 'codex');
    const watcher = await desk.watch(await desk.startHost(['--allow-answers']));
    const post = (route, body) =>
      watcher.tracker.api(`/api/relays/main/agents/Ann/${route}`, { method: 'POST', body: JSON.stringify(body) });
    const atRest = () => desk.shows('Ann', /^(?![\s\S]*(?:esc to interrupt|Would you like))[\s\S]*Ask Codex/);
    const dialog = async (order) => {
      await atRest();
      await desk.prompt('Ann', order);
      return until(
        async () => (await watcher.agent('Ann')).pending?.answerable && (await watcher.agent('Ann')).pending,
        'the dialog',
      );
    };
    const told = (words) => until(() => desk.model.conversations.at(-1)?.results.at(-1)?.includes(words), words);
    const wasApproved = () => existsSync(join(desk.project, 'approved.txt'));

    const first = await dialog('Please write it');
    expect(first).toMatchObject({ kind: 'permission', text: expect.stringContaining(GUARDED_COMMAND) });
    expect((await post('answer', { pending: first.id, choice: 'deny', text: 'Not that file' })).ok).toBe(true);
    await desk.heard('Not that file');

    const second = await dialog('Please try again');
    await desk.shows('Ann', /Would you like to run/);
    await sleep(1500);
    desk.press('Ann', 'Escape');
    const third = await dialog('Please try once more');
    expect((await post('answer', { pending: second.id, choice: 'allow' })).status).toBe(409);
    expect(wasApproved()).toBe(false);
    expect((await post('answer', { pending: third.id, choice: 'allow' })).ok).toBe(true);
    await until(wasApproved, 'the command to run');

    const edit = await dialog('Please edit');
    expect(edit.text).toMatch(/notes\.txt[\s\S]*hello/);
    await post('answer', { pending: edit.id, choice: 'allow' });
    await until(() => existsSync(join(desk.project, 'notes.txt')), 'the edit');

    await atRest();
    desk.press('Ann', 'BTab');
    const question = await dialog('Please ask');
    expect(question.choices.map(({ label }) => label)).toEqual(['Postgres', 'SQLite']);
    await post('answer', { pending: question.id, choice: '2' });
    await told('SQLite');

    await atRest();
    desk.press('Ann', 'half a thought');
    const text = 'See @src, and\n  keep "this" $line';
    await until(async () => (await post('message', { text })).ok, 'the message to be taken');
    expect((await desk.heard('See @src')).heard).toContain(text);
    expect(desk.screen('Ann')).toContain('› half a thought');
  });
});

it("keeps two named agents apart by their hooks alone, though both run under the first one's daemon", async () => {
  const desk = await setDesk(['codex'], () => ({ say: 'All done.' }));
  const watcher = await startWatcher({ type: 'push' });
  onTestFinished(() => watcher.stop());
  const { url, token } = watcher.tracker;
  await desk.sandbox.admit(url);
  await desk.program(['hooks', 'codex', '--install', '--url', url], { TRACKER_TOKEN: token }).finished;
  await desk.open('Ann', 'TRACKER_AGENT=Ann codex', { ready: /Hooks need review/ });
  await sleep(1500);
  desk.press('Ann', '2', 'Enter');
  await desk.shows('Ann', /Ask Codex/);
  await desk.open('Bob', 'TRACKER_AGENT=Bob codex');
  for (const name of ['Ann', 'Bob']) await desk.prompt(name, `Round the totals, ${name}`);

  const tasks = async () =>
    (await (await watcher.tracker.api('/api/status')).json()).relays[0].agents.map(({ task }) => task).sort();
  await expect.poll(tasks, { timeout: 30_000 }).toEqual(['Round the totals, Ann', 'Round the totals, Bob']);
});
