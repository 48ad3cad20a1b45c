import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { MESSAGE_MARK } from '../../src/domain/observation.ts';
import { until } from '../support/wait.ts';
import { setDesk } from './support/desk.ts';
import type { Conversation, Move } from './support/model.ts';
import { STARTS, watchCli } from './support/more-clis.ts';
import { freshWork, fromTracker, TASK } from './support/scene.ts';

const DONE = { say: 'The index is in place, and all the tests pass.' };
const HALFWAY = { say: 'I have read the schema. Next I will write the migration.' };
/** A busy machine takes its time over a CLI's first request. */
const PATIENT = { hungThreshold: '5m' };

const wasReminded = (conversation: Conversation) => JSON.stringify(conversation).includes(MESSAGE_MARK);
const loopsUntilTold = (conversation: Conversation): Move =>
  wasReminded(conversation) ? freshWork(conversation) : { run: 'uname -s' };

describe.each(['opencode', 'copilot', 'pi'] as const)('real %s', (cli) => {
  it.each([
    ['the host', { hostFlags: [] }],
    ['hooks alone', { hookFlags: [] }],
  ])('has a loop caught through %s', async (_, setup) => {
    const { desk, watcher } = await watchCli(cli, loopsUntilTold, { ...setup, settings: PATIENT });
    await desk.prompt('agent', TASK);
    await until(() => desk.model.conversations.some(wasReminded), 'a reminder to reach the model', 180_000);
    const ended = async () => (await watcher.incidents('agent')).find((each) => each.condition === 'loop')?.resolution;
    expect(await until(ended, 'the loop to end', 180_000)).toBe('recovered');
  });

  it('is left alone in a healthy run, at Escape and at a quit, and has its tokens counted', async () => {
    const script = (conversation: Conversation): Move => {
      if (conversation.heard.some((text) => text.includes('Think hard'))) {
        return conversation.calls.length < 7 ? freshWork(conversation) : 'hang';
      }
      return conversation.calls.length < 6 ? freshWork(conversation) : DONE;
    };
    const setup = { hostFlags: [], hookFlags: [], settings: { ...PATIENT, autoRestart: true } };
    const { desk, watcher, agent, agents, actions } = await watchCli(cli, script, setup);
    await desk.prompt('agent', TASK);
    const done = await agent(({ condition, usage }) => condition === 'done' && usage?.outputTokens >= 140, 'its end');
    expect(done).toMatchObject({ cli, usage: { inputTokens: 7000, outputTokens: 140 } });
    expect(done.usage.costUsd).toBeGreaterThan(0);

    await desk.prompt('agent', 'Think hard about the refunds table next');
    await until(() => desk.model.conversations.length === 9, 'it to think');
    for (let presses = 0; presses < STARTS[cli].escapes; presses++) await sleep(200, desk.press('agent', 'Escape'));
    await watcher.ticks(20);
    expect(await agents()).toMatchObject([{ name: 'agent', held: 'escape' }]);
    await desk.prompt('agent', STARTS[cli].quit);
    await watcher.ticks(15);
    expect(await actions()).not.toContainEqual(
      expect.objectContaining({ type: expect.stringMatching(/remind|interrupt|restart/) }),
    );
    expect(desk.model.conversations.filter(wasReminded)).toEqual([]);
  });

  it('is interrupted when its model hangs', async () => {
    const script = (conversation: Conversation): Move =>
      conversation.calls.length < 1 || wasReminded(conversation) ? freshWork(conversation) : 'hang';
    // Trouble that came back would skip the interrupt, so a slow start must raise none.
    const settings = { idleThreshold: '5m', escalationThreshold: '6m', responseTimeout: '6m', hungThreshold: '30s' };
    const { desk, actions } = await watchCli(cli, script, { hostFlags: [], settings });
    await desk.prompt('agent', TASK);
    await until(() => desk.model.conversations.some(wasReminded), 'a reminder to reach the model', 240_000);
    expect(await actions()).toContainEqual(expect.objectContaining({ type: 'interrupt' }));
  });

  it('ends a headless run as usual, with its hooks heard', async () => {
    const script = (conversation: Conversation) => (conversation.calls.length < 2 ? freshWork(conversation) : DONE);
    const line = `${STARTS[cli].headless} '${TASK}'; echo "Exit $?"; cat`;
    const { agent } = await watchCli(cli, script, { hookFlags: [], settings: PATIENT, line, ready: /Exit 0/ });
    const ended = await agent(({ status }) => status !== 'working', 'its end');
    expect(ended).toMatchObject({
      task: expect.stringContaining(TASK),
      lastActivity: expect.stringContaining('invoice'),
    });
  });

  it('is started again in its conversation after a crash, with a handoff', async () => {
    const script = (conversation: Conversation): Move =>
      conversation.calls.length < 2 || wasReminded(conversation) ? freshWork(conversation) : 'hang';
    const { desk, watcher } = await watchCli(cli, script, {
      hostFlags: [],
      settings: { ...PATIENT, autoRestart: true, responseTimeout: '60s' },
    });
    await desk.prompt('agent', TASK);
    await until(() => desk.model.conversations.length === 3, 'it to be at work', 180_000);
    await watcher.ticks(3);
    const pane = desk.tmux('display-message', '-p', '-t', 'work:agent', '#{pane_pid}').trim();
    desk.run('kill', '-9', '--', `-${pane}`);
    expect((await desk.heard(MESSAGE_MARK)).results[0]).toContain('selects by cart_id');
    await watcher.recovered('agent');
  });
});

describe.each(['opencode', 'pi'] as const)('real %s, with its plugin alone', (cli) => {
  it('is woken when it stops halfway, and keeps what a person has typed', async () => {
    const script = (conversation: Conversation): Move => {
      if (fromTracker(conversation).length > 0) return DONE;
      return conversation.calls.length < 1 ? freshWork(conversation) : HALFWAY;
    };
    const { desk } = await watchCli(cli, script, { hookFlags: [], settings: PATIENT });
    await desk.prompt('agent', TASK);
    await until(() => desk.model.conversations.length > 0, 'it to start', 180_000);
    desk.press('agent', 'half a thought');
    await desk.heard(MESSAGE_MARK);
    await desk.shows('agent', /tests pass[\s\S]*half a thought/);
  });
});

describe("real opencode's dialogs", () => {
  const options = ['SQLite', 'Postgres'].map((label) => ({ label, description: `Use ${label}` }));
  const question = { name: 'question', input: { questions: [{ question: 'Which?', header: 'Database', options }] } };
  const bash = (command: string) => ({ name: 'bash', input: { command, description: 'Run a command' } });

  it.each([
    ['the host', { hostFlags: ['--allow-answers'], hookFlags: [] }],
    ['the tracker', { hookFlags: ['--allow-answers'] }],
  ])('are answered once through %s, and stay usable at the terminal', async (_, setup) => {
    const moves: Move[] = [
      { run: 'touch allowed.txt' },
      { run: 'touch refused.txt' },
      { tool: question },
      { run: 'touch byhand.txt' },
      { tool: bash('touch beside.txt'), alongside: bash('sleep 2; echo slept') },
      { tool: { name: 'task', input: { description: 'Help', prompt: 'Write a file', subagent_type: 'general' } } },
      { run: 'touch helper.txt' },
    ];
    const { desk, watcher, agent, post, has } = await watchCli('opencode', () => moves.shift() ?? DONE, {
      ...setup,
      settings: PATIENT,
    });
    const dialog = async (words: string) =>
      (await agent(({ pending }) => pending?.answerable && pending.text.includes(words), words)).pending;
    const answer = async ({ id }, body) => (await post('answer', { pending: id, ...body })).status;
    const told = (words: string) =>
      until(() => desk.model.conversations.at(-1)?.results.at(-1)?.includes(words), words);
    await desk.prompt('agent', TASK);

    const allowed = await dialog('allowed.txt');
    await desk.shows('agent', /Permission required/);
    expect([await answer(allowed, { choice: 'allow' }), await answer(allowed, { choice: 'allow' })]).toEqual([
      200, 409,
    ]);
    // Had that been "always", it would not ask again.
    expect(await answer(await dialog('refused.txt'), { choice: 'deny', text: 'Not that file' })).toBe(200);
    await told('Not that file');
    expect(await answer(await dialog('Which?'), { choice: '2' })).toBe(200);
    await told('Postgres');

    const byHand = await dialog('byhand.txt');
    await desk.shows('agent', /byhand\.txt[\s\S]*Allow once/);
    desk.press('agent', 'Enter');
    await desk.shows('agent', /^\W*slept/m);
    await watcher.ticks(3);
    expect(await answer(byHand, { choice: 'allow' })).toBe(409);
    expect(has('beside.txt')).toBe(false);
    expect(await answer(await dialog('beside.txt'), { choice: 'allow' })).toBe(200);
    expect(await answer(await dialog('helper.txt'), { choice: 'allow' })).toBe(200);
    await agent(({ condition }) => condition === 'done', 'its end');
    const files = ['allowed', 'refused', 'byhand', 'beside', 'helper'];
    expect(files.filter((name) => !has(`${name}.txt`))).toEqual(['refused']);
  });

  it('are only shown without --allow-answers', async () => {
    const { desk, agent, post, has } = await watchCli('opencode', () => ({ run: 'touch a.txt' }), {
      hookFlags: [],
      settings: PATIENT,
    });
    await desk.prompt('agent', TASK);
    const { pending } = await agent(({ pending }) => pending, 'the dialog');
    expect(pending).toMatchObject({ answerable: false, text: expect.stringContaining('touch a.txt') });
    expect((await post('answer', { pending: pending.id, choice: 'allow' })).status).toBe(409);
    desk.press('agent', 'Escape');
    await agent(({ held, pending }) => held === 'refusal' && !pending, 'the refusal');
    expect(has('a.txt')).toBe(false);
  });
});

it('has all three found by up, which will not restart a Pi whose options it cannot read', async () => {
  const desk = await setDesk(['opencode', 'copilot', 'pi'], () => DONE);
  await Promise.all(
    Object.entries(STARTS).map(([cli, { line, ready }]) => desk.open(cli, line, { ready, inShell: true })),
  );
  const up = desk.program(['up', '--act', '--port', '0']);
  for (const [cli, can] of Object.entries({
    opencode: 'remind and restart',
    copilot: 'remind and restart',
    pi: 'remind',
  })) {
    const [, reach] = await up.printed(new RegExp(`shop\\S* +${cli} .*\\n +(.*)\\n`), 180_000);
    expect(reach).toBe(`Reads its screen and transcript. Can alert you, and ${can} it.`);
  }
});
