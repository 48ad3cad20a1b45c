import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { upgradeMemories } from '../../../durable-objects/storage/upgrades/2-memories.ts';
import { upgradeMonitor } from '../../../durable-objects/storage/upgrades/2-monitor.ts';
import { ms, Timeline } from '../../support/timeline/timeline.ts';

/** Two hours of a relay as format 1 stored them, with an agent in each stage of life, named after it. */
const FIXTURE = new URL('../../fixtures/relay-state-1.json.gz', import.meta.url);

function opened() {
  const stored = JSON.parse(gunzipSync(readFileSync(FIXTURE)).toString());
  const time = new Timeline(stored.settings, stored.relay);
  const [{ fleet }, memories] = JSON.parse(
    JSON.stringify([upgradeMonitor(stored.monitor), upgradeMemories(stored.memories)]),
  );
  Object.assign(time, { now: stored.now, state: { fleet, memories: new Map(memories) } });
  const agents = {};
  for (const seen of stored.observations) {
    const agent = time.add(seen.name);
    agents[seen.name] = agent;
    // It shows what it showed then, until the tracker acts on it.
    const { observe } = agent;
    agent.observe = () =>
      agent.input || agent.received.length + agent.launches.length > 0 || agent.process !== 'running'
        ? observe.call(agent)
        : seen;
  }
  return { time, agents, details: stored.details, wait: (span: string) => time.until(time.elapsed + ms(span)) };
}

it('keeps open incidents, counters, tasks and where each agent stands', () => {
  const { time, details } = opened();
  for (const [name, detail] of Object.entries(details)) expect(time.detail(name), name).toMatchObject(detail);
  const stages = time.state.fleet.agents.flatMap(({ name, life }) =>
    life.stage === 'watched' ? [] : [[name, life.stage]],
  );
  expect(Object.fromEntries(stages)).toEqual({ Closed: 'dismissed', Stopped: 'stopped', Restarted: 'starting' });
  expect(time.state.fleet.agents.find(({ name }) => name === 'Restarted').budget.restarts).toBe(1);
});

it('carries out the queued work once, and causes no reminder or alert', async () => {
  const { time, agents, wait } = opened();
  const open = time.state.fleet.incidents.map(({ incident }) => incident.id);
  await wait('59s');
  expect(agents.Restarting.launches).toMatchObject([{ message: expect.stringContaining('Round the cart totals') }]);
  expect(agents.Finished.received).toEqual([expect.stringContaining('Add the tests too')]);
  await wait('2s');
  expect(time.steps.toSorted()).toEqual(['remind Finished', 'restart Restarting']);
  expect(time.state.fleet.incidents.map(({ incident }) => incident.id)).toEqual(open);
});

it('goes on up the ladder from where it was', async () => {
  const { agents, wait } = opened();
  await wait('4m');
  expect(agents.Reminded.received).toEqual([expect.stringContaining('Second reminder')]);
  for (const name of ['Stalled', 'Acknowledged', 'Closed', 'Unclear', 'Waiting', 'Dialog']) {
    expect(agents[name].received, name).toEqual([]);
  }
});
