import { describe, expect, it } from 'vitest';
import { ms, START, TASK, Timeline } from '../../support/timeline/timeline.ts';

const ignores = () => {};

function timeline(settings = {}) {
  const time = new Timeline({ autoRestart: true, alertRepeat: [], ...settings });
  return { time, alice: time.add('Alice').advance() };
}

describe('blocked agents are never typed to or restarted', () => {
  it.each([
    ['permission_prompt', '1m', (agent) => agent.askPermission(), 'proceed'],
    ['asking', '1m', (agent) => agent.reply('Should totals round per line or once at the end?'), 'per line'],
    ['unsent_input', '5m', (agent) => Object.assign(agent.stall(), { input: 'now also fix the' }), 'now also'],
    ['auth', '0s', (agent) => agent.fail('Invalid API key · Please run /login'), 'API key'],
    ['quota', '0s', (agent) => agent.fail('Credit balance too low'), 'Credit'],
  ])('%s', async (condition, at, block, quoted) => {
    const { time, alice } = timeline();
    block(alice);
    expect((await time.until('2h')).story).toEqual([`${at} trigger ${condition}`]);
    expect(JSON.stringify(time.alerts[0].incident.evidence)).toContain(quoted);
    expect(time.alerts[0].incident.severity).toBe(at === '0s' ? 'critical' : 'warning');
    expect([alice.received, alice.harm]).toEqual([[], []]);
  });

  it('a dialog that a person answers within the minute raises nothing', async () => {
    const { time, alice } = timeline();
    alice.askPermission();
    await time.until('45s');
    alice.work().dialog = undefined;
    expect((await time.until('1h')).story).toEqual([]);
  });
});

describe('loop', () => {
  it('is named in a reminder, escalated, and started afresh with a handoff', async () => {
    const { time, alice } = timeline({ advice: [{ condition: 'loop', text: 'Ask the code index first.' }] });
    alice.loop().onMessage = ignores;
    await time.until('30m');
    expect(time.steps).toEqual([
      'remind Alice',
      'remind Alice',
      'trigger loop',
      'restart Alice',
      'update loop',
      'resolve loop',
    ]);
    expect(alice.received[0]).toMatch(/grep -rn legacyTotal src.*legacyTotal is gone.*another approach/);
    expect(alice.received[0]).toContain('Ask the code index first.');
    const [{ message, resumeSessionId }] = alice.launches;
    expect(resumeSessionId).toBeUndefined();
    for (const part of [TASK, 'attempt 2', 'Avoid:', 'Try instead:', 'Last steps:', 'Ask the code index'])
      expect(message).toContain(part);
    expect(time.detail('Alice')).toMatchObject({
      task: TASK,
      health: { loop: 1, recoveryAttempts: 1 },
      recoveries: [{ trigger: 'loop', strategy: 'fresh', outcome: 'recovered' }],
    });
  });

  it('leaves a lesson that the next reminder uses', async () => {
    const { time, alice } = timeline();
    alice.loop().onMessage = (agent) => agent.work();
    await time.until('10m');
    expect(time.state.fleet.lessons).toMatchObject([{ condition: 'loop', endedBy: 'remind', count: 1 }]);
    const bob = time.add('Bob').loop();
    await time.until('14m');
    expect(bob.received[0]).toContain('This has happened here 1 time before');
  });
});

describe('error_loop', () => {
  it('gets a fix prompt that names the error, then an alert and a restart at the threshold', async () => {
    const { time, alice } = timeline();
    alice.errorLoop().onMessage = ignores;
    await time.until('4m');
    expect(time.steps).toEqual(['remind Alice', 'restart Alice', 'trigger error_loop']);
    expect(alice.received[0]).toContain('ECONNREFUSED');
  });

  it('brings nobody when the fix prompt works', async () => {
    const { time, alice } = timeline();
    alice.errorLoop().onMessage = (agent) => agent.work();
    expect((await time.until('1h')).steps).toEqual(['remind Alice']);
  });
});

describe('regression', () => {
  it('is reminded and escalated, but never restarted', async () => {
    const { time, alice } = timeline();
    let failed = 0;
    alice.does((agent) =>
      agent.advance().call('npm test', `Tests: ${++failed} failed, ${200 - failed} passed`),
    ).onMessage = ignores;
    expect((await time.until('40m')).steps).toEqual(['remind Alice', 'remind Alice', 'trigger regression']);
  });
});

describe('hung', () => {
  it('goes to a person first; then is interrupted, has the returned prompt cleared, and is reminded', async () => {
    const { time, alice } = timeline();
    alice.hang().onMessage = (agent) => agent.work();
    expect((await time.until('1h')).story).toEqual([
      '5m trigger hung',
      '15m interrupt Alice',
      '15m remind Alice',
      '17m 30s resolve hung',
    ]);
    expect(alice.received).toEqual([expect.stringMatching(/^\[Progress Tracker\]/)]);
    expect([alice.escapes, alice.harm]).toEqual([1, []]);
  });

  it('is escalated and resumed if it hangs again', async () => {
    const { time, alice } = timeline();
    alice.hang().onMessage = ignores;
    await time.until('40m');
    expect(time.steps).toEqual(expect.arrayContaining(['trigger hung', 'restart Alice', 'resolve hung']));
    expect(alice.launches).toMatchObject([{ resumeSessionId: 'session-Alice' }]);
  });
});

describe('rate_limited', () => {
  it('is waited out in silence and resumed once', async () => {
    const { time, alice } = timeline();
    alice.fail("You've hit your session limit · resets 11am (UTC)").onMessage = (agent) => agent.work();
    await time.until('4h');
    expect(time.story.slice(0, 2)).toEqual(['1m trigger rate_limited', '2h remind Alice']);
    expect(time.steps.slice(2)).toEqual(['resolve rate_limited']);
    expect(time.alerts[0].incident.severity).toBe('info');
    expect([...time.actions.values()].find(({ type }) => type === 'remind').at).toBeGreaterThan(START + ms('2h'));
  });

  it('alarms a person when it has not cleared after its reset', async () => {
    const { time, alice } = timeline();
    const limit = (agent) => agent.fail("You've hit your session limit · resets 11am (UTC)");
    limit(alice).onMessage = limit;
    await time.until('4h');
    expect(alice.received).toHaveLength(1);
    expect(time.alerts.map(({ incident }) => incident.severity)).toEqual(['info', 'warning']);
  });
});

describe('api_errors', () => {
  it('is left to the CLI while it retries, and escalated only if that goes on', async () => {
    const { time, alice } = timeline();
    alice.does(undefined).statusLine = '✻ 529 Overloaded · retrying in 28s · attempt 7/10';
    expect((await time.until('1h')).story).toEqual(['10m trigger api_errors']);
  });

  it('is resumed after the CLI gives up', async () => {
    const { time, alice } = timeline();
    alice.fail('API Error: 529 Overloaded.').onMessage = (agent) => agent.work();
    expect((await time.until('1h')).story).toEqual(['1m remind Alice']);
  });
});

describe('context', () => {
  it('low: a working agent is asked once for a handoff note', async () => {
    const { time, alice } = timeline();
    Object.assign(alice.work(), { footerNote: '   5% until auto-compact', onMessage: ignores });
    expect((await time.until('1h')).steps).toEqual(['notice Alice']);
    expect(alice.received[0]).toContain('handoff note');
  });

  it('low: a finished agent is not', async () => {
    const { time, alice } = timeline();
    alice.finish().footerNote = '   5% until auto-compact';
    expect((await time.until('1h')).story).toEqual([]);
    expect(time.detail('Alice').condition).toBe('context_low');
  });

  it('low: the label does not hide that the agent has stopped', async () => {
    const { time, alice } = timeline({ autoRestart: false });
    alice.stall().footerNote = '   5% until auto-compact';
    expect((await time.until('1h')).steps).toEqual(['notice Alice', 'remind Alice', 'remind Alice', 'trigger idle']);
    expect(time.alerts[0].news).toMatch(/at its prompt with the task unfinished.*5%/);
  });

  it('full: a fresh start at once, with no reminder', async () => {
    const { time, alice } = timeline({ notices: { restarts: false } });
    alice.fail('Context limit reached · /compact or /clear to continue');
    expect((await time.until('1h')).story).toEqual(['0s restart Alice']);
    expect(alice.launches[0].resumeSessionId).toBeUndefined();
  });

  it('full: without autoRestart, an alert with the handoff ready', async () => {
    const { time, alice } = timeline({ autoRestart: false });
    alice.fail('Context limit reached · /compact or /clear to continue');
    expect((await time.until('1h')).story).toEqual(['0s trigger context_full']);
    expect(time.alerts[0].handoff).toContain(TASK);
  });
});

describe('minimal_replies', () => {
  it('gets one recovery message, then a fresh start', async () => {
    const { time, alice } = timeline();
    alice.onMessage = (agent) => agent.reply('.');
    for (const question of ['How is it going?', 'Any news on the totals?', 'Please report.'])
      alice.prompt(question).reply('.');
    await time.until('30m');
    expect(time.steps.filter((step) => step.endsWith('Alice'))).toEqual(['remind Alice', 'restart Alice']);
    expect(alice.launches[0].resumeSessionId).toBeUndefined();
  });
});

describe('an agent whose process has failed', () => {
  it.each([
    ['exited', ['1m restart Alice', '1m trigger exited'], (agent) => Object.assign(agent, { process: 'exited' })],
    [
      'memory',
      ['3m restart Alice', '3m trigger memory'],
      (agent) => {
        const real = agent.observe.bind(agent);
        agent.observe = (...given) => ({ ...real(...given), memoryMb: agent.run > 1 ? 400 : 9000 });
      },
    ],
    [
      'critical_error',
      ['1m trigger critical_error', '6m restart Alice'],
      (agent) =>
        Object.assign(agent.does(undefined), {
          extra: {
            screen: undefined,
            cli: 'worker',
            newLogLines: ['FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory'],
          },
        }),
    ],
  ])('%s: an alert, and a restart once it has lasted', async (condition, story, fail) => {
    const { time, alice } = timeline();
    if (condition === 'critical_error')
      alice.observe = (
        (real) => () =>
          alice.run > 1 ? real() : { ...real(), screen: undefined, cli: 'worker' }
      )(alice.observe.bind(alice));
    alice.work();
    await time.until('59s');
    fail(alice);
    await time.until('20m');
    expect(time.story.slice(0, 2)).toEqual(story);
    expect(time.steps.at(-1)).toBe(`resolve ${condition}`);
  });

  it('raises nothing if it had finished', async () => {
    const { time, alice } = timeline();
    alice.finish();
    await time.until('1m');
    alice.process = 'exited';
    expect((await time.until('2h')).story).toEqual([]);
  });
});

describe('silent', () => {
  const beat = (time, status = 'active') =>
    time.push({
      agent: 'Worker',
      canReply: true,
      heartbeat: { receivedAt: time.now, status, sessionId: 's1', currentTask: TASK },
    });

  it('has its reminder ride on the next beat, and recovers as beats go on', async () => {
    const time = new Timeline();
    beat(time);
    expect((await time.until('5m59s')).story).toEqual([]);
    await time.until('7m');
    expect(beat(time)).toContain(TASK);
    for (let minute = 8; minute < 15; minute++) expect(beat(await time.until(`${minute}m`))).toBeUndefined();
    expect(time.story).toEqual(['6m remind Worker']);
    expect([...time.incidents.values()]).toMatchObject([{ condition: 'silent', state: 'resolved' }]);
  });

  it('is escalated when no beat comes to collect the reminder', async () => {
    const time = new Timeline({ autoRestart: true, alertRepeat: [] });
    beat(time);
    await time.until('1h');
    expect(time.story).toContain('11m trigger silent');
    expect(time.alerts[0].news).toContain('never reached it');
    expect(time.skipped).toContain('restart: there is no way to start it again');
  });

  it('does not befall a paused agent', async () => {
    const time = new Timeline();
    beat(time, 'paused');
    expect((await time.until('9h')).story).toEqual(['1h trigger paused']);
  });
});
