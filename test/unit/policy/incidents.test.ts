import { describe, expect, it } from 'vitest';
import { closeIncident } from '../../../src/policy/commands.ts';
import { acknowledgeIncident } from '../../../src/policy/incidents/incidents.ts';
import { ms, START, Timeline } from '../../support/timeline/timeline.ts';

const team = (time, size) => Array.from({ length: size }, (_, index) => time.add(`Agent${index}`).work());
const silence = (matchers, until) => ({
  id: 's',
  createdBy: 'operator',
  createdAt: START,
  expiresAt: START + ms(until),
  ...matchers,
});

describe('a shared cause is one incident', () => {
  it('when agents lose their sign-in one after another', async () => {
    const time = new Timeline({ autoRestart: true, alertRepeat: [] });
    for (const [index, agent] of team(time, 4).entries()) {
      await time.until(`${index + 1}m`);
      agent.fail('Invalid API key · Please run /login');
    }
    expect((await time.until('1h')).steps).toEqual(['trigger auth', 'update auth']);
    expect([...time.incidents.values()]).toMatchObject([{ agent: null, agents: { length: 4 }, severity: 'critical' }]);
  });

  it('when most of a relay dies at once, and nothing is restarted', async () => {
    const time = new Timeline({ autoRestart: true, alertRepeat: [] });
    const agents = team(time, 6);
    await time.until('1m');
    for (const agent of agents.slice(1)) agent.process = 'exited';
    expect((await time.until('1h')).steps).toEqual(['trigger exited']);
    expect(time.alerts[0]).toMatchObject({
      title: '5 agents on main are no longer running',
      incident: { severity: 'critical' },
    });
  });

  it('but two failures among healthy agents are two', async () => {
    const time = new Timeline({ autoRestart: true });
    const agents = team(time, 6);
    await time.until('1m');
    for (const agent of agents.slice(4)) agent.process = 'exited';
    await time.until('1h');
    expect([time.incidents.size, agents[4].run, agents[5].run]).toEqual([2, 2, 2]);
  });

  it('and ends only when its last agent has recovered', async () => {
    const time = new Timeline({ alertRepeat: [] });
    const [first, second] = team(time, 2).map((agent) => agent.fail('Credit balance too low'));
    await time.until('5m');
    first.work();
    expect((await time.until('20m')).steps).toEqual(['trigger quota']);
    second.work();
    expect((await time.until('30m')).steps).toEqual(['trigger quota', 'resolve quota']);
  });
});

describe('an unreachable relay', () => {
  it('raises nothing for one failed poll', async () => {
    const time = new Timeline();
    team(time, 1);
    (await time.until('45s')).outage = 'connection refused';
    (await time.until('75s')).outage = undefined;
    expect((await time.until('1h')).story).toEqual([]);
  });

  it('is one incident that names the cause, however it flaps, and never an empty fleet', async () => {
    const time = new Timeline({ alertRepeat: [] });
    team(time, 3);
    for (let minute = 1; minute < 30; minute += 3) {
      (await time.until(`${minute}m`)).outage = 'The relay refused the key (401).';
      (await time.until(`${minute + 2}m`)).outage = undefined;
    }
    expect((await time.until('1h')).steps).toEqual(['trigger unreachable', 'resolve unreachable']);
    expect(time.alerts[0].news).toContain('refused the key');
  });

  it("stops its agents' clocks", async () => {
    const time = new Timeline({ alertRepeat: [] });
    time.add('Alice').stall();
    (await time.until('119s')).outage = 'connection refused';
    (await time.until('61m59s')).outage = undefined;
    expect((await time.until('66m')).story).toContain('1h 5m remind Alice');
    expect(time.steps.filter((step) => step.startsWith('remind'))).toHaveLength(1);
  });
});

describe('what a person hears', () => {
  it('is repeated at growing gaps until it is acknowledged', async () => {
    const time = new Timeline();
    time.add('Alice').askPermission();
    await time.until('4h');
    time.change((tx) => acknowledgeIncident(tx, tx.fleet.incidents[0], 'operator'));
    expect((await time.until('24h')).story).toEqual([
      '1m trigger permission_prompt',
      '31m repeat permission_prompt',
      '1h 31m repeat permission_prompt',
      '3h 31m repeat permission_prompt',
      '4h acknowledge permission_prompt',
    ]);
  });

  it('is held back by a silence, as are actions, until it expires', async () => {
    const time = new Timeline();
    time.silences = [silence({ agent: 'ali*' }, '1h')];
    time.add('Alice').stall();
    time.add('Bob').stall().onMessage = (agent) => agent.work();
    expect((await time.until('64m')).story).toEqual(['5m remind Bob', '1h remind Alice']);
  });

  it('is not held back by a silence for another relay or condition', async () => {
    const time = new Timeline();
    time.silences = [silence({ relay: 'other' }, '1h'), silence({ condition: 'loop' }, '1h')];
    time.add('Alice').stall();
    expect((await time.until('6m')).story).toEqual(['5m remind Alice']);
  });

  it.each([
    [{ stalls: false }, ['trigger exited']],
    [{ errors: false }, ['trigger idle']],
  ])('follows the switches %j', async (notices, heard) => {
    const time = new Timeline({ notices, alertRepeat: [] });
    time.add('Alice').stall();
    const bob = time.add('Bob').work();
    await time.until('1m');
    bob.process = 'exited';
    expect((await time.until('1h')).steps.filter((step) => !step.startsWith('remind'))).toEqual(heard);
  });

  it('includes a manual escalation, silence or no silence', async () => {
    const time = new Timeline();
    time.silences = [silence({}, '1h')];
    time.add('Alice').work();
    await time.until('1m');
    time.command('Alice', { type: 'escalate', reason: 'wrong branch' });
    expect(time.alerts).toMatchObject([{ event: 'trigger', news: 'Escalated by operator: wrong branch' }]);
    time.change((tx) => acknowledgeIncident(tx, tx.fleet.incidents[0], 'operator'));
    expect((await time.until('5m')).steps.at(-1)).toBe('resolve manual');
  });

  it('ends when they close the incident, until the agent has worked and failed again', async () => {
    const time = new Timeline();
    const alice = time.add('Alice').stall();
    await time.until('11m');
    time.change((tx) => closeIncident(tx, tx.fleet.incidents[0], 'operator'));
    expect((await time.until('3h')).steps.slice(3)).toEqual(['resolve idle']);
    alice.stall();
    expect((await time.until('3h6m')).steps.slice(4)).toEqual(['remind Alice']);
  });
});
