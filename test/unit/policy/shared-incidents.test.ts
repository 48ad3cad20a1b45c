import { describe, expect, it } from 'vitest';
import { closeIncident } from '../../../src/policy/commands.ts';
import { acknowledgeIncident } from '../../../src/policy/incidents/incidents.ts';
import { ms, START, Timeline } from '../../support/timeline/timeline.ts';

const crash = (...agents) => {
  for (const agent of agents) agent.process = 'exited';
};
const open = (time) => time.state.fleet.incidents.map(({ incident }) => incident);
const acknowledge = (time) => time.change((tx) => acknowledgeIncident(tx, tx.fleet.incidents[0], 'operator'));
const close = (time) => time.change((tx) => closeIncident(tx, tx.fleet.incidents[0], 'operator'));

async function team(names: string, settings = {}) {
  const time = new Timeline(settings);
  const agents = names.split(' ').map((name) => time.add(name).work());
  await time.until('1m');
  return { time, agents };
}

describe('a shared incident', () => {
  it('does not take over the duration of an older one', async () => {
    const { time, agents } = await team('A B C D', { pollInterval: '2m' });
    crash(agents[0]);
    await time.until('1h');
    crash(agents[1], agents[2], agents[3]);
    await time.until('65m');
    expect(open(time).map(({ agents }) => agents)).toEqual([['A'], ['B', 'C', 'D']]);
    expect(open(time)[1].since).toBeGreaterThanOrEqual(START + ms('1h'));
  });

  it('lists only those still in it, and all of them once it is over', async () => {
    const { time, agents } = await team('A B C');
    crash(...agents);
    await time.until('3m');
    time.command('A', { type: 'start' });
    time.command('B', { type: 'stop' });
    await time.until('10m');
    expect(open(time)).toMatchObject([{ agents: ['C'] }]);
    time.command('C', { type: 'start' });
    await time.until('20m');
    expect([...time.incidents.values()][0].agents.toSorted()).toEqual(['A', 'B', 'C']);
  });

  it('needs a person again when a new crash joins it after an acknowledgement', async () => {
    const { time, agents } = await team('A B C D');
    crash(...agents.slice(0, 3));
    await time.until('3m');
    acknowledge(time);
    crash(agents[3]);
    await time.until('4m');
    expect(open(time)).toMatchObject([{ state: 'escalated', agents: ['A', 'B', 'C', 'D'] }]);
    expect(time.alerts.at(-1).news).toContain('Since it was acknowledged, D');
  });

  it('stays acknowledged when one more agent meets the same sign-out', async () => {
    const { time, agents } = await team('A B');
    agents[0].fail('Invalid API key · Please run /login');
    await time.until('3m');
    acknowledge(time);
    agents[1].fail('Invalid API key · Please run /login');
    await time.until('30m');
    expect(open(time)).toMatchObject([{ state: 'acknowledged', agents: ['A', 'B'] }]);
  });

  it.each(['Test*', 'Test* '])('is quiet under "%s" once the one agent outside the pattern has left', async (agent) => {
    const { time, agents } = await team('Test1 Test2 Web');
    crash(...agents);
    await time.until('3m');
    time.silences = [{ id: 's', agent, createdBy: 'operator', createdAt: time.now, expiresAt: Infinity }];
    time.command('Web', { type: 'stop' });
    await time.until('2h');
    expect(time.steps).toEqual(['trigger exited', 'stop Web']);
  });
});

describe('closing an unreachable incident', () => {
  it('holds for that outage, and not for the next', async () => {
    const { time } = await team('A');
    time.outage = 'connection refused';
    await time.until('5m');
    close(time);
    await time.until('30m');
    expect(time.steps).toEqual(['trigger unreachable', 'resolve unreachable']);
    time.outage = undefined;
    await time.until('35m');
    time.outage = 'connection refused';
    await time.until('40m');
    expect(time.steps.slice(2)).toEqual(['trigger unreachable']);
  });

  it('holds for an agent that goes on unread', async () => {
    const { time, agents } = await team('A');
    agents[0].observe = () => ({ name: 'A', process: 'running', unread: true });
    await time.until('15m');
    close(time);
    await time.until('1h');
    expect(time.steps).toEqual(['trigger unreachable', 'resolve unreachable']);
  });
});
