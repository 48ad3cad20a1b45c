import { describe, expect, it } from 'vitest';
import { acknowledgeIncident } from '../../../src/policy/incidents/incidents.ts';
import { ms, START, TASK, Timeline } from '../../support/timeline/timeline.ts';

const answerDialog = (agent) => Object.assign(agent, { dialog: undefined });

describe('an incident ends', () => {
  it('when an agent that was never given a task has its dialog answered', async () => {
    const time = new Timeline();
    const alice = time.add('Alice', null).askPermission();
    await time.until('5m');
    answerDialog(alice).busy = false;
    expect((await time.until('9h')).steps).toEqual(['trigger permission_prompt', 'resolve permission_prompt']);
  });

  it('when a lead is past its dialog and back to waiting for its team, and it hears of them again', async () => {
    const time = new Timeline({}, { lead: 'Lead' });
    const lead = time.add('Lead').askPermission();
    const alice = time.add('Alice').work();
    await time.until('5m');
    answerDialog(lead).stall();
    await time.until('1h');
    alice.finish();
    expect((await time.until('63m')).steps).toEqual([
      'trigger permission_prompt',
      'resolve permission_prompt',
      'notice Lead',
    ]);
  });

  it('but not when a looping lead has only answered its reminder', async () => {
    const time = new Timeline({ alertRepeat: [] }, { lead: 'Lead' });
    time.add('Lead').loop();
    time.add('Alice').work();
    expect((await time.until('1h')).steps).toEqual(['remind Lead', 'remind Lead', 'trigger loop']);
  });
});

describe('trouble that changes in the middle of an incident', () => {
  it('a second dialog is news, though the first was acknowledged a moment ago', async () => {
    const time = new Timeline();
    const alice = time.add('Alice').askPermission();
    await time.until('5m');
    time.change((tx) => acknowledgeIncident(tx, tx.fleet.incidents[0], 'operator'));
    answerDialog(alice).advance().askPermission().dialog[1] = '   git push --force';
    expect((await time.until('40m')).story.slice(2)).toEqual([
      '6m 30s update permission_prompt',
      '36m 30s repeat permission_prompt',
    ]);
    expect(time.alerts[2].incident.evidence.join()).toContain('git push --force');
    expect(time.alerts[2].title).toBe('Alice has been waiting for permission for 1m');
  });

  it('dialogs that a person answers one after another are not', async () => {
    const time = new Timeline();
    const alice = time.add('Alice').askPermission();
    await time.until('5m');
    alice.behaviour = (agent) =>
      Object.assign(agent.advance().dialog, { 1: `   rm -rf build${'/out'.repeat((time.now / 30_000) % 5)}` });
    expect((await time.until('20m')).steps).toEqual(['trigger permission_prompt']);
  });

  it('a hang stays a hang while the interrupted agent sits at its prompt', async () => {
    const time = new Timeline();
    const alice = time.add('Alice').hang();
    alice.onMessage = (agent) => agent.rest();
    await time.until('7m');
    alice.work();
    await time.until('20m');
    expect([...time.incidents.values()]).toMatchObject([{ condition: 'hung', state: 'resolved' }]);
  });

  it('a hang is interrupted though the first reminder was for idleness', async () => {
    const time = new Timeline();
    const alice = time.add('Alice').stall();
    alice.onMessage = (agent) => agent.does(undefined);
    await time.until('22m');
    expect([alice.escapes, alice.received[1]]).toEqual([1, expect.stringContaining('nothing new')]);
    expect(alice.received[1]).not.toContain('Second reminder');
  });
});

describe('what holds an agent up is not held against it', () => {
  const LIMIT = "You've hit your session limit · resets 11am (UTC)";

  it('it is resumed after every API failure of a long task, and still reminded when it stalls', async () => {
    const time = new Timeline({ pollInterval: '1m' });
    const alice = time.add('Alice').work();
    alice.onMessage = (agent) => agent.work();
    for (const at of ['10m', '20m', '30m']) {
      await time.until(at);
      alice.fail('API Error: 529 Overloaded.');
    }
    await time.until('40m');
    alice.stall();
    expect((await time.until('50m')).steps).toEqual(Array(4).fill('remind Alice'));
    expect(alice.received[0]).toContain('529 Overloaded');
    expect(alice.received[0]).not.toContain('blocker');
  });

  it('an hour at a dialog does not use up the time that a reminder has to work', async () => {
    const time = new Timeline({ autoRestart: true, alertRepeat: [] });
    const alice = time.add('Alice').stall();
    alice.onMessage = (agent) => agent.askPermission();
    await time.until('1h');
    answerDialog(alice).stall().onMessage = (agent) => agent.rest();
    await time.until('69m');
    expect([alice.received.length, alice.launches.length]).toEqual([2, 0]);
    expect(time.alerts.map(({ title }) => title)).toEqual([
      'Alice is waiting for permission',
      'Alice has been idle for 5m',
    ]);
    expect(time.alerts[0].news).not.toContain('reminder');
    await time.until('71m');
    expect(alice.launches).toHaveLength(1);
  });

  it('a limit that a reminder runs into wakes nobody', async () => {
    const time = new Timeline({ pollInterval: '1m' });
    const alice = time.add('Alice').stall();
    alice.onMessage = (agent) => agent.fail(LIMIT);
    await time.until('1h');
    alice.onMessage = (agent) => agent.work();
    await time.until('130m');
    expect(time.alerts.map(({ event, incident }) => `${event} ${incident.severity}`)).toEqual([
      'trigger info',
      'resolve info',
    ]);
    expect(alice.received[1]).not.toContain('blocker');
  });

  it.each([
    ['another limit is waited out too', 'Weekly limit reached · resets 1pm (UTC)', ['4h remind Alice']],
    ['the same limit goes to a person', LIMIT, ['2h 5m update rate_limited']],
  ])('a resume that meets %s', async (_, banner, then) => {
    const time = new Timeline({ pollInterval: '1m', alertRepeat: [] });
    time.add('Alice').advance().fail(LIMIT).onMessage = (agent) => agent.fail(banner);
    expect((await time.until('4h2m')).story).toEqual(['1m trigger rate_limited', '2h remind Alice', ...then]);
  });

  it('a person is asked to resume one whose reminders were spent before the limit', async () => {
    const time = new Timeline({ pollInterval: '1m', alertRepeat: [] });
    const alice = time.add('Alice').stall();
    await time.until('11m');
    alice.prompt('go on').fail(LIMIT);
    await time.until('130m');
    expect([alice.received.length, time.alerts.at(-1).news]).toEqual([2, expect.stringContaining('could not resume')]);
  });
});

it('neither the lead nor a person is told that an agent is still in trouble which it has got over', async () => {
  const time = new Timeline({ pollInterval: '1m' }, { lead: 'Lead' });
  const [lead, alice] = ['Lead', 'Alice', 'Bob'].map((name) =>
    time.add(name).advance().fail('Invalid API key · Please run /login'),
  );
  await time.until('10m');
  alice.prompt('go on').work();
  await time.until('20m');
  lead.prompt('go on').stall();
  await time.until('31m');
  expect(lead.received).toEqual([expect.stringContaining('Bob is signed out')]);
  expect(lead.received[0]).not.toContain('Alice');
  expect(time.alerts.at(-1).news).toContain('1 of the 3: Bob.');
});

it('an agent that leaves a shared incident and falls into it again has two reminders in all', async () => {
  const time = new Timeline({ pollInterval: '1m' });
  const overload = (agent) => agent.fail('API Error: 529 Overloaded.');
  overload(time.add('Bob')).onMessage = overload;
  const alice = time.add('Alice').work();
  alice.onMessage = (agent) => agent.work();
  for (const at of ['10m', '20m', '30m']) {
    await time.until(at);
    overload(alice);
  }
  await time.until('1h');
  expect([alice.received.length, time.incidents.size]).toEqual([2, 1]);
  expect(time.detail('Alice').decision).toMatchObject({ name: 'with_person' });
});

it('a reminder that a failing relay took late has its full time before the restart', async () => {
  const time = new Timeline({
    autoRestart: true,
    idleThreshold: '20s',
    escalationThreshold: '40s',
    responseTimeout: '30s',
  });
  const alice = time.add('Alice').stall();
  await time.until('39s');
  time.intercept = () => {
    if (time.now < START + ms('46s')) throw new Error('no answer');
  };
  await time.until('56s');
  expect([alice.received.length, alice.launches.length]).toEqual([2, 0]);
  await time.until('58s');
  expect(alice.launches).toHaveLength(1);
});

describe('what was queued is dropped', () => {
  const queuedBehindOutage = async () => {
    const time = new Timeline({ autoRestart: true, alertRepeat: [] });
    const alice = time.add('Alice').stall();
    await time.until('14m');
    time.intercept = () => {
      time.outage = 'connection refused';
      throw new Error(time.outage);
    };
    await time.until('20m');
    Object.assign(time, { intercept: undefined, outage: undefined });
    return { time, alice };
  };

  it('when observe mode is turned on', async () => {
    const { time, alice } = await queuedBehindOutage();
    time.config.mode = 'observe';
    await time.until('1h');
    expect([alice.launches, time.detail('Alice').recoveries]).toMatchObject([[], [{ outcome: 'skipped' }]]);
  });

  it('when the agent is silenced, and is done once the silence is over', async () => {
    const { time, alice } = await queuedBehindOutage();
    time.silences = [{ id: 's', createdBy: 'operator', createdAt: START, expiresAt: START + ms('1h') }];
    await time.until('59m');
    expect(alice.launches).toEqual([]);
    await time.until('61m');
    expect(alice.launches).toHaveLength(1);
  });

  it('when observe mode is turned on before a heartbeat collects it', async () => {
    const time = new Timeline();
    const heartbeat = () => ({ receivedAt: time.now, status: 'active', currentTask: TASK });
    time.push({ agent: 'Worker', canReply: true, heartbeat: heartbeat() });
    await time.until('7m');
    time.config.mode = 'observe';
    expect(time.push({ agent: 'Worker', canReply: true, heartbeat: heartbeat() })).toBeUndefined();
  });

  it("when the hook that could carry it is a person's new prompt", async () => {
    const time = new Timeline();
    const hook = (event) => time.push({ agent: 'Worker', canReply: true, events: [{ ...event, fromHook: true }] });
    hook({ kind: 'prompt', text: TASK });
    hook({ kind: 'turn_end', text: 'Next I will update the remaining callers.' });
    expect((await time.until('20m')).steps).toContain('trigger idle');
    expect(hook({ kind: 'prompt', text: 'Leave that and look at the invoices' })).toBeUndefined();
  });
});

it('alerts at once, and afresh, when an acknowledged incident turns into a dialog', async () => {
  const time = new Timeline();
  const alice = time.add('Alice').stall();
  await time.until('20m');
  time.change((tx) => acknowledgeIncident(tx, tx.fleet.incidents[0], 'operator'));
  alice.askPermission();
  await time.until('1230s');
  expect(time.alerts.at(-1)).toMatchObject({
    at: time.now,
    title: 'Alice is waiting for permission',
    incident: { state: 'escalated', changedAt: time.now },
  });
});

it('gives a reminder that was skipped no credit for the recovery', async () => {
  const time = new Timeline();
  const alice = time.add('Alice').stall();
  time.intercept = () => {
    time.intercept = undefined;
    alice.work().advance();
  };
  await time.until('20m');
  expect(alice.received).toEqual([]);
  const [incident] = time.incidents.values();
  expect([incident.resolution, incident.endedBy]).toEqual(['recovered', undefined]);
  expect(incident.tried).toMatchObject([{ text: expect.stringMatching(/^Tried to remind/) }]);
});
