import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { MESSAGE_MARK } from '../../src/domain/observation.ts';
import { startProgram } from '../support/program.ts';
import { until } from '../support/wait.ts';
import { startWatcher } from '../support/watcher.ts';
import { environmentFor } from './support/clis.ts';
import { setDesk } from './support/desk.ts';
import type { Conversation, Move } from './support/model.ts';

const option = (label: string) => ({ label, description: `Use ${label}` });
const question = (text: string, labels: string[], multiSelect = false) => ({
  question: text,
  header: 'Choice',
  multiSelect,
  options: labels.map(option),
});
const DATABASE = question('Which database?', ['SQLite', 'Postgres']);
const ask = (...questions: object[]): Move => ({ tool: { name: 'AskUserQuestion', input: { questions } } });
const read = (file_path: string) => ({ name: 'Read', input: { file_path } });

/** Claude Code at its default permissions. The model makes the moves that the test gives it, and otherwise rests. */
async function claudeAt(way: 'direct' | 'host' | 'keys', settings = {}) {
  const moves: (Move | ((conversation: Conversation) => Move))[] = [];
  const desk = await setDesk(['claude'], (conversation) => {
    const move = moves.shift() ?? { say: 'DONE: the work is finished.' };
    return typeof move === 'function' ? move(conversation) : move;
  });
  const host = way === 'direct' ? undefined : await desk.startHost(['--allow-answers']);
  const watcher = host ? await desk.watch(host, settings) : await startWatcher({ type: 'push' }, settings);
  const { tracker } = watcher;
  if (!host) {
    onTestFinished(() => watcher.stop());
    await desk.sandbox.admit(tracker.url);
  }
  if (way !== 'keys') {
    const args = ['hooks', 'claude', '--install', '--url', tracker.url, ...(host ? [] : ['--allow-answers'])];
    expect(await desk.program(args, { TRACKER_TOKEN: tracker.token }).finished).toMatchObject({ code: 0 });
  }
  await watcher.ticks(1);
  await desk.open('agent', 'claude --permission-mode default', { ready: /❯/ });

  const agent = async () => (await (await tracker.api('/api/status')).json()).relays[0].agents[0];
  return {
    desk,
    watcher,
    agent,
    async play(...script: typeof moves) {
      moves.push(...script);
      await desk.prompt('agent', 'Carry out the next step of the shop work');
    },
    pending: (words: string) =>
      until(async () => {
        const { pending } = await agent();
        // A host may read the screen a moment before the hook arrives, whose dialog then takes the place of the screen's.
        const isByKeys = pending?.textless === true;
        return isByKeys === (way === 'keys') && pending?.answerable && pending.text.includes(words) && pending;
      }, `a dialog about ${words}`),
    async answer({ id }: { id: string }, body: object) {
      const path = `/api/relays/main/agents/${(await agent()).name}/answer`;
      const response = await tracker.api(path, { method: 'POST', body: JSON.stringify({ pending: id, ...body }) });
      return { status: response.status, ...(await response.json()) };
    },
    has: (file: string) => existsSync(join(desk.project, file)),
    told: (words: string) =>
      until(
        () => desk.model.conversations.at(-1)?.results.find((text) => text.includes(words)),
        `a result with ${words}`,
      ),
  };
}

describe.each(['direct', 'host'] as const)("real Claude Code's held hook, %s", (way) => {
  it('takes an allow, a refusal and answers, and ignores an answer that comes after the terminal', async () => {
    const { desk, play, pending, answer, agent, has, told } = await claudeAt(way);
    await play(
      { run: `touch ${'a'.repeat(200)}.txt allowed.txt` },
      { run: 'touch refused.txt' },
      ask(
        DATABASE,
        question('Which checks?', ['Lint', 'Tests', 'Types'], true),
        question('Which port?', ['80', '443']),
      ),
      { tool: read('/etc/passwd'), alongside: read('/etc/group') },
      { run: 'touch first.txt; until [ -e go ]; do sleep 1; done' },
      { run: 'touch second.txt' },
    );
    const allowed = await pending('allowed.txt');
    await desk.shows('agent', /Do you want to proceed/);
    expect(await answer(allowed, { choice: 'allow' })).toMatchObject({
      status: 200,
      action: { detail: 'to its hook' },
    });
    await until(() => has('allowed.txt'), 'the command to run');

    const refused = await pending('refused.txt');
    expect(await answer(allowed, { choice: 'allow' })).toMatchObject({ status: 409 });
    await answer(refused, { choice: 'deny', text: 'Leave that file alone' });
    await told('Leave that file alone');

    const answers = [
      { question: '1', choices: ['2'] },
      { question: '2', choices: ['1', '3'] },
      { question: '3', text: 'Port 8080' },
    ];
    await answer(await pending('Which database?'), { answers });
    expect(await told('Port 8080')).toMatch(/Postgres.*Lint, Types/s);

    await desk.shows('agent', /1 of 2/);
    for (const _ of [1, 2])
      await until(async () => (await answer(await pending('/etc/'), { choice: 'allow' })).status === 200, 'an allow');

    const late = await pending('first.txt');
    await desk.shows('agent', /first\.txt.*Do you want to proceed/s);
    desk.press('agent', '1');
    await until(
      async () => has('first.txt') && !(await agent()).pending,
      'the dialog to be withdrawn while its command runs',
    );
    expect(await answer(late, { choice: 'deny' })).toMatchObject({ status: 409 });
    desk.run('touch', 'go');
    const next = await pending('second.txt');
    expect(await answer(late, { choice: 'allow' })).toMatchObject({ status: 409 });

    await answer(next, { choice: 'deny' });
    await desk.shows('agent', /shift\+tab to cycle|\? for shortcuts/);
    expect([has('refused.txt'), has('second.txt')]).toEqual([false, false]);
  });

  it('wakes an idle agent with a reminder, and lets a headless run exit', async () => {
    const { desk, watcher, play, agent } = await claudeAt(way);
    await play();
    const { name } = await until(async () => (await agent()).condition === 'done' && agent(), 'the turn to end');
    await until(async () => (await watcher.command(name, 'remind')).ok, 'a reminder to be taken');
    await desk.heard(MESSAGE_MARK);
    const [reminder] = await until(async () => {
      const actions = await watcher.actions(name);
      return actions[0]?.outcome !== 'queued' && actions.length > 0 && actions;
    }, 'the reminder to be on record');
    expect(reminder.detail).toMatch(/hook/);

    await desk.shows('agent', /Reminder from Progress Tracker/);
    desk.model.conversations.length = 0;
    const env = { HOME: desk.home, ...environmentFor(desk.model.url), PATH: desk.run('printenv', 'PATH').trim() };
    const headless = desk.sandbox.command(['sh', '-c', 'claude -p "Tidy up" </dev/null'], { cwd: desk.project });
    expect(await startProgram(headless, '/', env).finished).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('DONE'),
    });
  });
});

it('approves a plan without a change of mode, and leaves a headless permission to be refused', async () => {
  const { desk, play, pending, answer, has } = await claudeAt('direct');
  const writePlan = ({ heard, results }: Conversation): Move => {
    const [file_path] = /\/[\w/.-]+\/plans\/[\w-]+\.md/.exec([...heard, ...results].join()) ?? [];
    return { tool: { name: 'Write', input: { file_path, content: '# Plan\n\n1. Add the index' } } };
  };
  const tool = (name: string): Move => ({ tool: { name, input: {} } });
  await play(
    tool('EnterPlanMode'),
    writePlan,
    tool('ExitPlanMode'),
    { run: 'touch planned.txt' },
    { run: 'touch headless.txt' },
  );
  const plan = await pending('Add the index');
  expect(plan.kind).toBe('plan');
  await answer(plan, { choice: 'allow' });
  await pending('planned.txt');

  const env = { HOME: desk.home, ...environmentFor(desk.model.url), PATH: desk.run('printenv', 'PATH').trim() };
  const line = 'claude -p --permission-mode default "Tidy up" </dev/null';
  expect(
    await startProgram(desk.sandbox.command(['sh', '-c', line], { cwd: desk.project }), '/', env).finished,
  ).toMatchObject({ code: 0 });
  expect(has('headless.txt')).toBe(false);
});

it("answers real Claude Code's screen with keys, and only the dialog that was seen", async () => {
  const { desk, play, pending, answer, has, told } = await claudeAt('keys');
  await play({ run: 'touch allowed.txt' }, ask(DATABASE), { run: 'touch first.txt' }, { run: 'touch second.txt' });
  expect(await answer(await pending('allowed.txt'), { choice: 'allow' })).toMatchObject({ status: 200 });
  await until(() => has('allowed.txt'), 'the command to run');
  await answer(await pending('Which database?'), { choice: '2' });
  await told('Postgres');

  const late = await pending('first.txt');
  desk.press('agent', '1');
  await desk.shows('agent', /second\.txt.*Do you want to proceed/s);
  expect(await answer(late, { choice: 'allow' })).toMatchObject({ status: 409 });
  expect(await answer(await pending('second.txt'), { choice: 'deny' })).toMatchObject({ status: 200 });
  await desk.shows('agent', /Interrupted/);
  expect(has('second.txt')).toBe(false);
});

it("answers real Codex's screen with keys, where it runs without its daemon", async () => {
  const moves: Move[] = ['allowed', 'refused'].map((name) => ({ run: `touch ${name}.txt`, needsApproval: true }));
  const desk = await setDesk(['codex'], () => moves.shift() ?? { say: 'DONE.' });
  const host = await desk.startHost(['--allow-answers']);
  await desk.open('agent', 'codex --no-daemon');
  await desk.prompt('agent', 'Carry out the next step of the shop work');
  for (const [file, choice] of [
    ['allowed.txt', 'allow'],
    ['refused.txt', 'deny'],
  ]) {
    const { name, pending } = await until(
      async () => (await host.poll()).find((agent) => agent.pending?.text.includes(file)),
      file,
    );
    expect(await host.client.answer(name, { pending: pending.id, choice })).toMatchObject({ outcome: 'sent' });
  }
  await desk.shows('agent', /interrupted|canceled/);
  expect(['allowed.txt', 'refused.txt'].map((file) => existsSync(join(desk.project, file)))).toEqual([true, false]);
});
