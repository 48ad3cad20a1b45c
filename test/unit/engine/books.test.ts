import { expect, it } from 'vitest';
import { HOUR, MINUTE } from '../../../src/domain/duration.ts';
import { addUsage } from '../../../src/engine/books/usage.ts';
import { START, TASK, Timeline } from '../../support/timeline/timeline.ts';

const written = (timeline, kind) => timeline.history.flatMap((record) => (record.kind === kind ? record[kind] : []));
const tasksOf = (timeline) => [...new Map(written(timeline, 'task').map((task) => [task.from, task])).values()];
const ran = (action, output) => ({ events: [{ kind: 'result', step: { action, output } }] });
const head = (lastCommit, more = {}) => ({ workspace: { digest: lastCommit, filesChanged: [], lastCommit, ...more } });

it('records a task when it starts and when it is finished, and nothing in between', async () => {
  const timeline = new Timeline();
  const agent = timeline.add('Api').work();
  await timeline.until('20m');
  agent.finish();
  await timeline.until('40m');
  expect(written(timeline, 'task')).toMatchObject([
    { agent: 'Api', text: TASK, outcome: 'open', to: null },
    { text: TASK, outcome: 'finished', lastWords: 'The task is complete and all tests pass.' },
  ]);
  expect(written(timeline, 'agent')).toMatchObject([{ agent: 'Api', cli: 'claude' }]);
});

it('keeps a task open through a stall and a restart, and ends it when a person stops the agent', async () => {
  const timeline = new Timeline();
  const agent = timeline.add('Api').work();
  await timeline.until('2m');
  agent.stall();
  await timeline.until('4m');
  expect(tasksOf(timeline)).toMatchObject([
    { outcome: 'open', lastWords: 'Next I will update the remaining callers.' },
  ]);
  timeline.command('Api', { type: 'restart' });
  await timeline.until('10m');
  expect(agent.launches).toHaveLength(1);
  timeline.command('Api', { type: 'stop' });
  await timeline.until('15m');
  expect(tasksOf(timeline)).toMatchObject([{ outcome: 'stopped' }]);
});

it('records a task that began and ended between two ticks', async () => {
  const timeline = new Timeline();
  const hook = (...events) => timeline.push({ agent: 'Api', cli: 'claude', events, canReply: false });
  for (const text of [TASK, 'Write the changelog for the release']) {
    hook({ kind: 'prompt', text }, ...ran('npm test', `ok: ${text}`).events);
    timeline.now += 1000;
    hook({ kind: 'turn_end', text: 'Done. All tests pass.' });
    timeline.now += 1000;
  }
  await timeline.until('2m');
  expect(tasksOf(timeline).map(({ text, outcome }) => [text, outcome])).toEqual([
    [TASK, 'finished'],
    ['Write the changelog for the release', 'finished'],
  ]);
});

it("counts each of the agent's own commits once, and no other move of the head", async () => {
  const timeline = new Timeline();
  const agent = timeline.add('Api').work();
  const moments = [
    head('0000000 Before the tracker'),
    ran('git add -A && git commit -m Round', '[main 1111111] Round\n 1 file changed'),
    head('1111111 Round'),
    head('2222222 A quiet one'),
    ran('cat notes.txt', '[main 3333333] Only quoted'),
    head('4444444 A teammate', { shared: true }),
    { ...head('5555555 Another branch'), place: { cwd: '/src', branch: 'other' } },
    { ...head('6666666 Pulled'), ...ran('git pull', 'Fast-forward') },
  ];
  for (const [minute, extra] of moments.entries()) {
    agent.extra = extra;
    await timeline.until(`${minute + 1}m`);
  }
  expect(written(timeline, 'commit').map(({ text }) => text)).toEqual(['1111111 Round', '2222222 A quiet one']);
  expect(tasksOf(timeline)[0].commits).toHaveLength(2);
});

it('writes tokens rarely, each once, and in the hour in which they were used', async () => {
  const timeline = new Timeline({ pollInterval: '1m' });
  const [first] = Array.from({ length: 6 }, (_, n) => timeline.add(`Agent ${n}`).finish());
  first.prompt('Now the tax').work();
  const tokens = { inputTokens: 1, outputTokens: 2, cacheWriteTokens: 3, cacheReadTokens: 4, costUsd: 0.5 };
  for (let minute = 1; minute <= 70; minute++) {
    await timeline.until(`${minute}m`);
    addUsage(timeline.state.fleet.agents[0], tokens, START + minute * MINUTE);
  }
  first.finish();
  await timeline.until('72m');
  const rows = written(timeline, 'usage');
  const hours = Object.groupBy(rows, ({ at }) => Math.floor((at - START) / HOUR));
  expect(Object.values(hours).map((hour) => hour.reduce((sum, row) => sum + row.inputTokens, 0))).toEqual([59, 11]);
  expect(rows.length).toBeLessThan(11);
});

it('counts an amended commit once, under its last name', async () => {
  const timeline = new Timeline();
  const agent = timeline.add('Api').work();
  const moments = [
    head('0000000 Before the tracker'),
    ran('git commit -m Rond', '[main 1111111] Rond'),
    { ...head('2222222 Round'), ...ran('git commit --amend -m Round', '[main 2222222] Round') },
    { ...head('3333333 Round'), ...ran('git commit -q --amend --no-edit', '') },
  ];
  for (const [minute, extra] of moments.entries()) {
    agent.extra = extra;
    await timeline.until(`${minute + 1}m`);
  }
  expect(written(timeline, 'commit')).toHaveLength(1);
  expect(tasksOf(timeline)[0].commits).toEqual(['2222222 Round']);
});

it('ends the task of an agent that finishes with its context low', async () => {
  const timeline = new Timeline();
  const agent = timeline.add('Api').work();
  await timeline.until('2m');
  agent.finish().footerNote = '   5% until auto-compact';
  await timeline.until('5m');
  expect(tasksOf(timeline)).toMatchObject([{ outcome: 'finished', lastWords: expect.stringContaining('complete') }]);
});

it.each([
  ['takes minutes', '8m', ['continued', 'finished']],
  ['falls between two polls', '4m', ['finished']],
])('counts a task as done once, when the turn after a "Yes" %s', async (_, finishAt, outcomes) => {
  const timeline = new Timeline();
  const agent = timeline.add('Api').work();
  await timeline.until('2m');
  agent.advance().reply('The page is in. Should I also add pagination?');
  await timeline.until('4m');
  expect(tasksOf(timeline)).toMatchObject([{ outcome: 'ended' }]);
  agent.prompt('Yes').work();
  await timeline.until(finishAt);
  agent.finish();
  await timeline.until('10m');
  expect(tasksOf(timeline).map(({ outcome }) => outcome)).toEqual(outcomes);
});
