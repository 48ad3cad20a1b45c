import { describe, expect, it } from 'vitest';
import { isFree } from '../../../src/operations/free-agents.ts';
import { ms, START, Timeline } from '../../support/timeline/timeline.ts';

async function atWork() {
  const time = new Timeline();
  const alice = time.add('Alice').work();
  await time.until('61s');
  return { time, alice };
}

describe("an agent's view", () => {
  it('offers Resume only where it would be one', async () => {
    const { time, alice } = await atWork();
    expect(time.detail('Alice').can.resume).toBe(true);
    alice.onStart = () => Object.assign(alice, { process: 'exited' });
    time.command('Alice', { type: 'restart' });
    await time.until('10m');
    expect(time.detail('Alice').can).toMatchObject({ start: true, resume: false });
  });

  it('tells an agent with no task from one that stalled, so that a lead can give it work', async () => {
    const time = new Timeline();
    time.add('Fresh', null);
    time.add('Stalled').stall();
    time.add('Finished').finish();
    await time.until('2m');
    expect(['Fresh', 'Stalled', 'Finished'].map((name) => isFree(time.detail(name)))).toEqual([true, false, true]);
  });

  it('offers nothing while the relay is unreachable', async () => {
    const { time } = await atWork();
    time.outage = 'connection refused';
    await time.until('2m');
    expect(time.detail('Alice').can).toMatchObject({ remind: false, start: false, resume: false, stop: false });
  });

  it('is right straight after a stop, and straight after a start', async () => {
    const { time } = await atWork();
    time.command('Alice', { type: 'stop' });
    await time.until('61s');
    expect(time.detail('Alice')).toMatchObject({
      stopped: true,
      since: time.now,
      can: { remind: false, stop: false, start: true },
    });
    await time.until('305s');
    time.command('Alice', { type: 'start' });
    await time.until('305s');
    expect(time.detail('Alice')).toMatchObject({ stopped: false, condition: 'working', can: { stop: true } });
    expect(time.command('Alice', { type: 'start' })).toEqual({ refused: 'Alice is already running.' });
  });

  it.each([
    ['finish', { status: 'idle', stopped: true }],
    ['stall', { status: 'stuck', stopped: false }],
  ])('shows an exit after a %s as %o', async (ending, shown) => {
    const { time, alice } = await atWork();
    alice[ending]();
    await time.until('2m');
    alice.process = 'exited';
    await time.until('3m');
    expect(time.detail('Alice')).toMatchObject(shown);
  });
});

describe('time in each condition', () => {
  const worked = (time) => [...time.spans.values()].reduce((sum, { from, to }) => sum + (to ?? time.now) - from, 0);

  const LOW = { footerNote: '   5% until auto-compact' };
  it.each([
    ['was never given a task', (time) => time.add('Alice', null), 'idle', true],
    ['finished with its context low', (time) => Object.assign(time.add('Alice').finish(), LOW), 'idle', true],
    ['stalled with its context low', (time) => Object.assign(time.add('Alice').stall(), LOW), 'idle', undefined],
    ['works with its context low', (time) => Object.assign(time.add('Alice').work(), LOW), 'working', undefined],
    ['stalled', (time) => time.add('Alice').stall(), 'idle', undefined],
  ])('is neither worked nor lost only at rest: an agent that %s', async (_, add, status, resting) => {
    const time = new Timeline({ mode: 'observe' });
    add(time);
    await time.until('3m');
    const last = [...time.spans.values()].at(-1);
    expect([last.status, last.resting, last.to]).toEqual([status, resting, null]);
  });

  it('is rest for a lead that waits for its team', async () => {
    const time = new Timeline({}, { lead: 'Alice' });
    time.add('Alice').stall();
    time.add('Bob').work();
    await time.until('3m');
    expect([...time.spans.values()].filter(({ resting }) => resting)).toMatchObject([{ agent: 'Alice' }]);
  });

  it('leaves out an outage of the relay', async () => {
    const { time } = await atWork();
    time.outage = 'connection refused';
    await time.until('30m');
    expect(worked(time)).toBe(ms('90s'));
    time.outage = undefined;
    await time.until('32m');
    expect(worked(time)).toBe(ms('3m'));
  });

  it('leaves out the time when the tracker was down', async () => {
    const { time } = await atWork();
    time.now = START + ms('30m');
    await time.until('32m');
    expect(worked(time)).toBe(ms('210s'));
  });

  it('leaves out the time when the agent could not be read', async () => {
    const { time, alice } = await atWork();
    alice.observe = () => ({ name: 'Alice', process: 'running', unread: true });
    await time.until('1h');
    expect(worked(time)).toBe(ms('1m'));
  });
});
