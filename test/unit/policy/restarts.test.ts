import { describe, expect, it } from 'vitest';
import { RelayError } from '../../../src/relays/client.ts';
import { Crash, Timeline } from '../../support/timeline/timeline.ts';

async function crashedAgent(settings = {}, relay = {}) {
  const time = new Timeline({ autoRestart: true, alertRepeat: [], ...settings }, relay);
  const alice = time.add('Alice').work();
  await time.until('59s');
  alice.process = 'exited';
  return { time, alice };
}

describe('budgets', () => {
  it('restarts at growing gaps, then blocks the task and tells the agent, the lead and a person', async () => {
    const time = new Timeline({ autoRestart: true, alertRepeat: [] }, { lead: 'Lead' });
    const lead = time.add('Lead').work();
    lead.onMessage = () => {};
    const alice = time.add('Alice').loop();
    Object.assign(alice, { onMessage: () => {}, onStart: (agent) => agent.loop() });
    await time.until('6h');

    const times = [...time.actions.values()].filter(({ type }) => type === 'restart').map(({ at }) => at / 60_000);
    expect([times[1] - times[0], times[2] - times[1], times.length]).toEqual([5, 10, 3]);
    expect(alice.received).toHaveLength(3);
    expect(alice.received[2]).toMatch(/marked blocked.*move on/);
    expect(lead.received.at(-1)).toContain('reassign');
    expect(time.alerts.at(-1)).toMatchObject({
      news: expect.stringContaining('reassign'),
      incident: { severity: 'critical' },
    });
    expect(time.detail('Alice')).toMatchObject({ taskBlocked: true, recoveries: Array(3).fill({ outcome: 'failed' }) });
    expect(time.incidents.size).toBe(1);
  });

  it("stops at the relay's hourly budget, and goes on when it has room", async () => {
    const { time } = await crashedAgent({ restartsPerHour: 1 });
    const bob = time.add('Bob').work();
    await time.until('10m');
    bob.process = 'exited';
    await time.until('1h');
    expect(bob.launches).toEqual([]);
    await time.until('62m');
    expect(bob.launches).toHaveLength(1);
  });
});

describe('a budget', () => {
  it('is renewed when a person restarts an agent whose task is blocked', async () => {
    const { time, alice } = await crashedAgent({ restartMaxAttempts: 1 });
    await time.until('10m');
    alice.process = 'exited';
    await time.until('1h');
    expect(time.detail('Alice').taskBlocked).toBe(true);
    time.command('Alice', { type: 'restart' });
    await time.until('2h');
    alice.stall();
    expect((await time.until('2h6m')).steps.at(-1)).toBe('remind Alice');
    expect(time.detail('Alice').taskBlocked).toBe(false);
  });

  it('is not spent on restarts that the last look called off', async () => {
    const time = new Timeline({ autoRestart: true, restartsPerHour: 2 });
    const alice = time.add('Alice').stall();
    const bob = time.add('Bob').work();
    await time.until('14m');
    alice.person = true;
    await time.until('40m');
    bob.process = 'exited';
    await time.until('41m');
    expect(bob.launches).toHaveLength(1);
  });
});

describe('a restart is held back', () => {
  it('where there is no way to start the agent again', async () => {
    const time = new Timeline({ autoRestart: true });
    const alice = time.add('Alice').stall();
    alice.can.start = false;
    await time.until('1h');
    expect([alice.process, time.skipped]).toEqual(['running', ['restart: there is no way to start it again']]);
    expect(time.alerts[0].news).toContain('will not be restarted: there is no way to start it again');
  });

  it('when the task is unknown, though the agent is still reminded', async () => {
    const time = new Timeline({ autoRestart: true, alertRepeat: [] });
    const alice = time.add('Alice', null);
    for (let step = 0; step < 20; step++) alice.advance();
    alice.stall();
    expect((await time.until('1h')).steps).toEqual(['remind Alice', 'remind Alice', 'trigger idle']);
    expect(time.skipped).toEqual(['restart: its task is not known']);
  });

  it('when the last look shows a person at the terminal', async () => {
    const time = new Timeline({ autoRestart: true });
    const alice = time.add('Alice').stall();
    await time.until('14m');
    alice.person = true;
    await time.until('1h');
    expect([alice.run, alice.harm]).toEqual([1, []]);
    expect(time.alerts.map(({ event }) => event)).not.toContain('update');
  });
});

describe('the new process', () => {
  it('is started afresh when resuming has not helped', async () => {
    const { time, alice } = await crashedAgent();
    alice.onStart = (agent) =>
      agent.launches.length === 1 ? Object.assign(agent, { process: 'exited' }) : agent.work();
    await time.until('30m');
    expect(alice.launches.map(({ resumeSessionId }) => resumeSessionId)).toEqual(['session-Alice', undefined]);
    expect(time.detail('Alice').recoveries.map(({ outcome }) => outcome)).toEqual(['failed', 'recovered']);
  });

  it('is a critical alert when the relay will not start it, and is not taken for stopped on purpose', async () => {
    const { time } = await crashedAgent({ restartMaxAttempts: 1 });
    time.intercept = (request) => {
      if (request === 'start') throw new RelayError('rejected', 'no such folder');
    };
    await time.until('10m');
    expect(time.alerts.find(({ incident }) => incident.severity === 'critical').news).toContain('no such folder');
    expect(time.detail('Alice')).toMatchObject({ stopped: false, incident: { state: 'escalated' } });
  });
});

it.each([
  ['releases', (alice) => Object.assign(alice, { process: 'released' })],
  ['quits', (alice) => alice.quit()],
  ['interrupts', (alice) => alice.interrupt()],
])('leaves alone a new process that a person %s before the relay has confirmed its start', async (_, stop) => {
  const { time, alice } = await crashedAgent();
  time.intercept = (request, when) => {
    if (request !== 'start' || when !== 'after') return;
    time.intercept = undefined;
    time.tick();
    // Long enough for this not to be taken for the tracker's own stop.
    time.now += 200_000;
    stop(alice);
    time.tick();
    throw new RelayError('timeout', 'no answer');
  };
  await time.until('1h');
  expect([alice.launches.length, alice.received]).toEqual([1, []]);
  expect(time.steps.at(-1)).toBe('resolve exited');
});

describe.each([
  ['the tracker is killed', () => new Crash()],
  ['the reply is lost', () => new RelayError('timeout', 'no answer')],
])('when %s', (_, fault) => {
  const once = (time, kind, moment) => {
    time.intercept = (request, when) => {
      if (request !== kind || when !== moment) return;
      time.intercept = undefined;
      throw fault();
    };
  };

  it.each(['stop before', 'stop after', 'start before', 'start after'])(
    'at "%s", the agent ends up running once',
    async (point) => {
      const time = new Timeline({ autoRestart: true });
      const alice = time.add('Alice').stall();
      await time.until('14m');
      once(time, ...point.split(' '));
      await time.until('40m');
      expect([alice.process, alice.launches.length, alice.harm]).toEqual(['running', 1, []]);
      expect(time.steps.at(-1)).toBe('resolve idle');
    },
  );

  it.each([
    ['type before', 0],
    ['type after', 1],
    ['press before', 1],
    ['press after', 1],
  ])('at "%s", the reminder is checked and not repeated', async (point, arrived) => {
    const time = new Timeline();
    const alice = time.add('Alice').stall();
    once(time, ...point.split(' '));
    await time.until('6m');
    expect([alice.received.length, alice.input, alice.harm]).toEqual([arrived, '', []]);
    expect(time.alerts).toHaveLength(1 - arrived);
  });
});

describe("a person's commands", () => {
  it('a stop is final and raises nothing, until a start', async () => {
    const time = new Timeline({ autoRestart: true });
    const alice = time.add('Alice').work();
    await time.until('1m');
    time.command('Alice', { type: 'stop' });
    expect((await time.until('3h')).steps).toEqual(['stop Alice']);
    expect(time.detail('Alice')).toMatchObject({ stopped: true, status: 'idle' });

    time.command('Alice', { type: 'start' });
    expect((await time.until('4h')).steps).toEqual(['stop Alice', 'start Alice']);
    expect([alice.process, time.detail('Alice').condition]).toEqual(['running', 'working']);
    expect(alice.launches).toMatchObject([
      { message: expect.stringContaining(`Task: "${time.detail('Alice').task}"`) },
    ]);
  });

  it('a restart needs no autoRestart, and cannot be asked for twice at once', async () => {
    const time = new Timeline();
    const alice = time.add('Alice').work();
    await time.until('1m');
    time.command('Alice', { type: 'restart', strategy: 'fresh' });
    expect(time.command('Alice', { type: 'restart' })).toEqual({ refused: expect.stringContaining('under way') });
    expect((await time.until('1h')).steps).toEqual(['restart Alice']);
    expect(alice.launches).toHaveLength(1);
    expect(time.detail('Alice').recoveries).toMatchObject([
      { by: 'operator', trigger: 'manual', outcome: 'recovered' },
    ]);
  });

  it('a reminder is refused while a dialog is open, and its text stays text', async () => {
    const time = new Timeline();
    const alice = time.add('Alice').askPermission();
    await time.until('10s');
    expect(time.command('Alice', { type: 'remind' })).toEqual({ refused: expect.stringContaining('dialog') });

    alice.stall().dialog = undefined;
    await time.until('40s');
    time.command('Alice', { type: 'remind', text: '/exit\r!rm -rf .\u001b[A' });
    await time.until('50s');
    expect(alice.received).toEqual([
      expect.stringMatching(/^\[Progress Tracker\] \/exit !rm -rf \. \[A \(ref [a-z]{5}\)$/),
    ]);
  });
});

it('raises nothing when the relay refuses to restart an agent that is working', async () => {
  const time = new Timeline();
  time.add('Alice').work();
  await time.until('1m');
  time.intercept = (request) => {
    if (request === 'stop') throw new RelayError('rejected', 'not allowed');
  };
  time.command('Alice', { type: 'restart' });
  await time.until('20m');
  expect(time.detail('Alice').recoveries).toMatchObject([{ outcome: 'failed', detail: 'not allowed' }]);
  expect(time.alerts).toEqual([]);
});
