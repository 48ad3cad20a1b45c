import { describe, expect, it } from 'vitest';
import { agentNamed } from '../../../src/engine/state.ts';
import { takeAnswer } from '../../../src/policy/ladder/opinion.ts';
import { Timeline } from '../../support/timeline/timeline.ts';

const withModel = (settings = {}) => new Timeline({ llm: { apiKey: 'dummy' }, alertRepeat: [], ...settings });

function answer(time, verdict) {
  const { agent, key } = time.consults.at(-1);
  time.change((tx) => takeAnswer(tx, agentNamed(time.state, agent), key, { outcome: 'ok', ...verdict }));
}

const analysis = (condition) => ({
  condition,
  status: 'stuck',
  confidence: 99,
  reason: 'so it seems',
  evidence: [],
  recommendation: 'restart',
  safeToType: true,
});

/** A program that the tracker has no profile for, about which the rules are never certain. */
function plainProgram(time) {
  const agent = time.add('Alice');
  const observe = agent.observe.bind(agent);
  agent.observe = () => ({ ...observe(), cli: 'script', screen: { cols: 80, lines: ['parsed 12 records', '>'] } });
  return agent;
}

describe('the model', () => {
  it('is not asked about a healthy or finished agent', async () => {
    const time = withModel();
    time.add('Alice').work();
    time.add('Bob').finish();
    expect((await time.until('3h')).consults).toEqual([]);
  });

  it('words the reminder, and is asked once for one piece of evidence', async () => {
    const time = withModel();
    const alice = time.add('Alice').stall();
    expect((await time.until('4m')).consults).toEqual([]);
    await time.until('4m40s');
    answer(time, { reminder: 'The callers in checkout.js are still to do.' });
    expect((await time.until('3h')).story[0]).toBe('5m remind Alice');
    expect(alice.received[0]).toMatch(/checkout\.js are still to do\..*DONE:/);
    expect(alice.received[1]).toContain('Second reminder');
    expect(time.consults).toHaveLength(1);
  });

  it('delays only its own agent when it never answers, and that is on record', async () => {
    const time = withModel();
    time.add('Alice').loop();
    const bob = time.add('Bob').work();
    await time.until('59s');
    bob.process = 'exited';
    expect((await time.until('2m')).story).toEqual(['1m trigger exited', '1m 18s remind Alice']);
    expect(time.detail('Alice').model.outcome).toBe('no answer');
  });

  it('does not delay an idle reminder when it never answers', async () => {
    const time = withModel();
    time.add('Alice').stall();
    expect((await time.until('6m')).story).toEqual(['5m remind Alice']);
  });

  it('is not asked about a short pause, though the threshold is within a poll', async () => {
    const time = withModel({ idleThreshold: '50s', pollInterval: '20s' });
    const alice = time.add('Alice').stall();
    await time.until('30s');
    alice.work();
    expect((await time.until('1h')).consults).toEqual([]);
  });

  it('is asked once about each pause that ends just short of its reminder, and its allowance comes back', async () => {
    const time = withModel();
    const alice = time.add('Alice');
    for (let minutes = 10; minutes <= 60; minutes += 10) {
      alice.work();
      await time.until(`${minutes}m`);
      alice.stall();
      await time.until(`${minutes + 5}m10s`);
    }
    expect(time.consults).toHaveLength(6);
    expect(time.story).toEqual([]);
  });

  it('can call off a reminder that the rules are not sure of', async () => {
    const time = withModel();
    plainProgram(time);
    answer(await time.until('5m1s'), { analysis: analysis('done') });
    expect((await time.until('3h')).story).toEqual([]);
  });

  it('cannot mute an agent for good by calling it busy', async () => {
    const time = withModel();
    plainProgram(time);
    answer(await time.until('5m1s'), { analysis: analysis('working') });
    expect((await time.until('14m')).story).toEqual([]);
    expect((await time.until('1h')).steps).toContain('trigger idle');
  });

  it('cannot have an agent interrupted or restarted on its word alone', async () => {
    const time = withModel({ autoRestart: true });
    const alice = plainProgram(time);
    answer(await time.until('5m1s'), { analysis: analysis('hung') });
    expect((await time.until('3h')).steps).toContain('trigger hung');
    expect([alice.escapes, alice.launches]).toEqual([0, []]);
  });

  it('is asked at most four times in one incident', async () => {
    const time = withModel({ autoRestart: true });
    const alice = time.add('Alice').stall();
    Object.assign(alice, { onMessage: (agent) => agent.stall(), onStart: (agent) => agent.stall() });
    await time.until('6h');
    const perIncident = Map.groupBy(time.consults, ({ incidentId }) => incidentId);
    expect(Math.max(...[...perIncident.values()].map((calls) => calls.length))).toBeLessThanOrEqual(4);
  });
});
