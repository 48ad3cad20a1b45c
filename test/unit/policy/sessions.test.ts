import { describe, expect, it } from 'vitest';
import { MAX_PUSHED_AGENTS, makeRoom } from '../../../src/engine/forgetting.ts';
import { ms, START, Timeline } from '../../support/timeline/timeline.ts';

const hook = (time, sessionId, events, agent?) =>
  time.push({
    agent,
    sessionId,
    cli: 'claude',
    cwd: '/shop',
    canReply: false,
    events: events.map((event) => ({ at: time.now, ...event })),
  });

it('resumes the session that hooks last named, though the relay still lists the one before', async () => {
  const time = new Timeline();
  const alice = time.add('Alice').work();
  await time.until('1m');
  hook(time, 'after-clear', [{ kind: 'session_start', cleared: true }], 'Alice');
  await time.until('3m');
  time.command('Alice', { type: 'restart', strategy: 'resume' });
  await time.until('4m');
  expect(alice.launches).toMatchObject([{ resumeSessionId: 'after-clear' }]);
});

it('keeps only the latest sessions that have ended, and every one that is still at work', async () => {
  const time = new Timeline();
  hook(time, 'at-work', [{ kind: 'prompt', text: 'Fix the cart' }], 'Worker');
  for (let run = 1; run <= 60; run++) {
    await time.until(run * 1000);
    const events = [
      { kind: 'prompt', text: 'Count the files' },
      { kind: 'turn_end', text: 'Done: all 12 are counted.' },
      { kind: 'session_end' },
    ];
    hook(time, `session-${run}`, events, `Run${run}`);
  }
  await time.until('2m');
  const kept = Array.from({ length: 50 }, (_, index) => `Run${index + 11}`);
  expect(time.state.fleet.agents.map(({ name }) => name)).toEqual(['Worker', ...kept]);
  expect(time.story).toEqual([]);
});

describe('hook sessions that were cut off in the middle of a turn', () => {
  const cutOff = (time, count) => {
    for (let run = 0; run < count; run++)
      hook(time, `session-${run}`, [{ kind: 'prompt', text: 'Fix the cart' }], `Cut${run}`);
  };

  it('expire after a day, and their alerts end', async () => {
    const time = new Timeline({ pollInterval: '5m' });
    cutOff(time, 1);
    await time.until('23h');
    expect(time.state.fleet.agents).toHaveLength(1);
    await time.until('3d');
    expect(time.state.fleet.agents).toEqual([]);
    expect(time.alerts.at(-1)).toMatchObject({ at: START + ms('1d'), incident: { resolution: 'removed' } });
  });

  it('do not switch off restarts for the others', async () => {
    const time = new Timeline({ autoRestart: true });
    const alice = time.add('Alice').work();
    cutOff(time, 3);
    await time.until('20m');
    alice.process = 'exited';
    await time.until('21m');
    expect(alice.launches).toHaveLength(1);
  });

  it('give way at the cap, though not while they may be at work', async () => {
    const time = new Timeline({ pollInterval: '5m' });
    cutOff(time, MAX_PUSHED_AGENTS);
    expect(time.change((tx) => makeRoom(tx, time.state))).toBe(false);
    await time.until('6m');
    hook(time, 'session-0', [{ kind: 'call', action: 'Bash(ls)' }], 'Cut0');
    expect(time.change((tx) => makeRoom(tx, time.state))).toBe(true);
    expect(time.state.fleet.agents.slice(0, 2).map(({ name }) => name)).toEqual(['Cut0', 'Cut2']);
  });

  it('can be deleted', async () => {
    const time = new Timeline();
    cutOff(time, 1);
    await time.until('30m');
    time.command('Cut0', { type: 'forget' });
    await time.until('2h');
    expect([time.state.fleet.agents, time.state.fleet.incidents]).toEqual([[], []]);
  });
});

it('knows from its hooks alone which folder an agent is in', () => {
  const time = new Timeline();
  hook(time, 'one', [{ kind: 'prompt', text: 'Fix the cart' }], 'Worker');
  expect(time.state.fleet.agents[0].place).toEqual({ cwd: '/shop' });
});
