import { describe, expect, it } from 'vitest';
import { STORED_HANDOFF_LENGTH } from '../../../src/messages/envelope.ts';
import { Timeline } from '../../support/timeline/timeline.ts';

const taskOf = (steps) =>
  Array.from({ length: steps }, (_, step) => `${step + 1}. Migrate table_${step} and keep its indexes.`).join('\n');

async function freshStart(task, prepare = (_) => {}) {
  const time = new Timeline({ autoRestart: true }, { agents: { Alice: { task } } });
  const alice = time.add('Alice').loop();
  alice.onMessage = () => {};
  prepare(time);
  await time.until('13m');
  return alice;
}

describe('a handoff', () => {
  it.each([150, 1000])('carries a task of %i lines whole, and stores a short copy', async (lines) => {
    let timeline = new Timeline();
    const alice = await freshStart(taskOf(lines), (time) => {
      timeline = time;
    });
    expect(alice.launches[0].message).toContain(`Task: "${taskOf(lines)}".`);
    const { task, recoveries } = timeline.detail('Alice');
    const kept = [task, recoveries[0].handoff, ...[...timeline.actions.values()].map(({ text = '' }) => text)];
    expect(Math.max(...kept.map(({ length }) => length))).toBeLessThan(STORED_HANDOFF_LENGTH + 50);
  });

  it('is whole too where a launch cannot carry it', async () => {
    const alice = await freshStart(taskOf(150), (time) => Object.assign(time, { launchesCarryMessages: false }));
    expect(alice.received.at(-1)).toContain(taskOf(150));
  });

  it("leaves the task's mentions as they are, and a person's reason uncut", async () => {
    const time = new Timeline();
    const alice = time.add('Alice', 'Port @src/cart.js to TypeScript').work();
    await time.until('1m');
    const reason = 'Use the staging database this time. '.repeat(27).trim();
    time.command('Alice', { type: 'restart', strategy: 'fresh', reason });
    await time.until('2m');
    expect(alice.launches[0].message).toContain('Port @src/cart.js');
    expect(alice.launches[0].message).toContain(reason);
  });

  it('still has the last steps taken when the run after them crashed at once', async () => {
    const time = new Timeline({ autoRestart: true });
    const alice = time.add('Alice').work();
    await time.until('1m');
    alice.does(undefined).call('npm run build:cart', 'built in 2s');
    alice.onStart = () => {};
    await time.until('2m');
    alice.process = 'exited';
    await time.until('3m');
    alice.process = 'exited';
    await time.until('10m');
    const mentions = alice.launches.map(({ message }) => message.match(/build:cart/g)?.length);
    expect(mentions).toEqual([1, 1]);
  });

  it("finds no fault with a healthy agent that a person restarts, and gives the person's reason", async () => {
    const time = new Timeline();
    const alice = time.add('Alice').work();
    await time.until('1m');
    time.command('Alice', { type: 'restart', strategy: 'fresh', reason: 'new CLI version' });
    await time.until('2m');
    expect(alice.launches[0].message).toContain('A person restarted it: new CLI version.');
    expect(alice.launches[0].message).not.toMatch(/made progress|Try instead/);
  });
});

it('an alert in observe mode does not claim that a reminder was sent', async () => {
  const time = new Timeline({ mode: 'observe' });
  time.add('Alice').stall();
  expect((await time.until('11m')).alerts[0].news).toMatch(/No reminder was sent: observe mode\.$/);
});
