import { describe, expect, it } from 'vitest';
import { ms, START, TASK, Timeline } from '../../support/timeline/timeline.ts';

describe('an idle agent', () => {
  it('is reminded at 5 minutes, again at 10 with an alert, and restarted at 15', async () => {
    const time = new Timeline({ autoRestart: true });
    const alice = time.add('Alice').stall();
    expect((await time.until('4m59s')).story).toEqual([]);
    expect(time.detail('Alice').next).toEqual({ step: 'remind', at: START + ms('5m') });

    await time.until('30m');
    expect(time.story.slice(0, 5)).toEqual([
      '5m remind Alice',
      '10m remind Alice',
      '10m trigger idle',
      '15m restart Alice',
      '15m update idle',
    ]);
    expect(time.steps.slice(5)).toEqual(['resolve idle']);
    expect(alice.launches).toMatchObject([{ resumeSessionId: 'session-Alice' }]);
    expect([...time.incidents.values()]).toMatchObject([{ resolution: 'recovered', endedBy: 'restart' }]);
  });

  it('is told its task, the last thing it did and three ways out, in different words the second time', async () => {
    const time = new Timeline();
    const alice = time.add('Alice').stall();
    await time.until('11m');
    const [first, second] = alice.received;
    expect(first).toContain(TASK);
    expect(first).toMatch(/Last thing done: .*cat src\//);
    expect(first).toMatch(/Carry on.*BLOCKED:.*DONE:/);
    expect(second).toContain('Second reminder');
  });

  it('is reminded at its deadline, not at the next poll', async () => {
    const time = new Timeline({ pollInterval: '2m' });
    time.add('Alice').stall();
    expect((await time.until('6m')).story).toEqual(['5m remind Alice']);
  });

  it('brings nobody when a reminder gets it working', async () => {
    const time = new Timeline();
    time.add('Alice').stall().onMessage = (agent) => agent.work();
    await time.until('6m');
    expect(time.detail('Alice').incident?.state).toBe('open');
    expect((await time.until('1h')).story).toEqual(['5m remind Alice']);
    expect([...time.incidents.values()]).toMatchObject([{ state: 'resolved', endedBy: 'remind' }]);
    expect([...time.actions.values()][0].outcome).toBe('answered');
  });

  it('is never restarted without autoRestart; the alert has the handoff instead', async () => {
    const time = new Timeline({ alertRepeat: [] });
    time.add('Alice').stall();
    expect((await time.until('3h')).steps).toEqual(['remind Alice', 'remind Alice', 'trigger idle']);
    expect(time.skipped).toEqual(['restart: autoRestart is off']);
    expect(time.alerts[0]).toMatchObject({
      title: 'Alice has been idle for 10m',
      handoff: expect.stringContaining(TASK),
      tried: ['Reminded Alice (5m ago)', 'Reminded Alice again (just now)'],
      path: '/relays/main/agents/Alice',
    });
  });

  it.each([
    ['DONE: the totals are rounded.', 'done', []],
    ['BLOCKED: I need the staging password.', 'asking', ['trigger asking']],
  ])('that answers "%s" is then %s', async (answer, condition, after) => {
    const time = new Timeline({ autoRestart: true, alertRepeat: [] });
    time.add('Alice').stall().onMessage = (agent) => agent.reply(answer);
    expect((await time.until('1h')).steps).toEqual(['remind Alice', ...after]);
    expect(time.detail('Alice').condition).toBe(condition);
  });

  it('gets no reminders in its third incident on one task', async () => {
    const time = new Timeline();
    const alice = time.add('Alice').stall();
    alice.onMessage = (agent) => agent.work();
    await time.until('10m');
    alice.stall();
    await time.until('20m');
    alice.stall();
    expect((await time.until('40m')).steps).toEqual(['remind Alice', 'remind Alice', 'trigger idle']);
  });

  it('is nudged at 2 minutes and restarted at 10 by the eager configuration', async () => {
    const time = new Timeline({
      idleThreshold: '2m',
      escalationThreshold: '5m',
      responseTimeout: '8m',
      autoRestart: true,
    });
    time.add('Alice').stall();
    await time.until('10m');
    expect(time.story).toEqual(expect.arrayContaining(['2m remind Alice', '10m restart Alice']));
  });

  it('goes by its own thresholds where a pattern gives it some', async () => {
    const time = new Timeline({}, { idleThreshold: '3m', agents: { 'slow-*': { idleThreshold: '8m' } } });
    time.add('Alice').stall().onMessage = (agent) => agent.work();
    time.add('Slow-1').stall().onMessage = (agent) => agent.work();
    expect((await time.until('20m')).story).toEqual(['3m remind Alice', '8m remind Slow-1']);
  });
});

describe('agents that are left alone', () => {
  it.each([
    ['working', (time) => time.add('Alice').work()],
    ['done', (time) => time.add('Alice').finish()],
    ['idle', (time) => time.add('Alice', null)],
    ['paused', (time) => time.add('Alice').advance().reply('Waiting for Bob to finish the API before I continue.')],
  ])('%s', async (condition, setUp) => {
    const time = new Timeline({ autoRestart: true, waitThreshold: '3h' });
    setUp(time);
    expect((await time.until('2h')).story).toEqual([]);
    expect(time.incidents.size).toBe(0);
    expect(time.detail('Alice').condition).toBe(condition);
  });

  it('any agent in observe mode, though a person is still alerted', async () => {
    const time = new Timeline({ mode: 'observe', autoRestart: true, alertRepeat: [] });
    const alice = time.add('Alice').stall();
    expect((await time.until('1h')).story).toEqual(['10m trigger idle']);
    expect(time.skipped).toEqual(['remind: observe mode', 'remind: observe mode', 'restart: observe mode']);
    expect(time.command('Alice', { type: 'restart' })).toEqual({ refused: expect.stringContaining('observe mode') });
    expect([alice.received, alice.launches]).toEqual([[], []]);
  });
});
