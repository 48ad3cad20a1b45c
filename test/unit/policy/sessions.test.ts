import { expect, it } from 'vitest';
import { Timeline } from '../../support/timeline/timeline.ts';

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
