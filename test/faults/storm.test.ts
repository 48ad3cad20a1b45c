import { writeFileSync } from 'node:fs';
import { beforeAll, expect, it } from 'vitest';
import { REAL_AGENTS } from './support/real-broker.ts';
import { AIMS, type Run, runStorm } from './support/run.ts';

const SEED = Number(process.env.FAULTS_SEED ?? 1);
const QUOTA =
  process.env.FAULTS === 'short'
    ? {
        faults: 100,
        kindsEach: 1,
        clockJumps: 2,
        kills: 5,
        brokerRestarts: 1,
        hostKills: 1,
        sessions: 4,
        reminders: 4,
        restarts: 3,
        alerts: 8,
      }
    : {
        faults: 1000,
        kindsEach: 6,
        clockJumps: 20,
        kills: 25,
        brokerRestarts: 4,
        hostKills: 4,
        sessions: 12,
        reminders: 40,
        restarts: 30,
        alerts: 100,
      };

let run: Run;

beforeAll(async () => {
  console.log(`Seed ${SEED}. Set FAULTS_SEED for another, and FAULTS_REPORT to a file to keep all that was seen.`);
  run = await runStorm(SEED, QUOTA);
  const counts = Object.entries({ ...run.met, 'in all': run.tally });
  console.log(counts.map(([target, kinds]) => `${target}: ${JSON.stringify(kinds)}`).join('\n'));
  if (process.env.FAULTS_REPORT) writeFileSync(process.env.FAULTS_REPORT, JSON.stringify(run));
});

const repeated = (items: unknown[]) => items.filter((item, index) => items.indexOf(item) !== index);
const deliveredTo = (name: string) =>
  run.history.deliveries.filter(({ channel, outcome }) => channel === name && outcome === 'delivered');
const alertOf = ({ id }) => id.split(':')[0];

it('met enough faults, and had enough to do, for the rest to mean something', () => {
  for (const [name, least] of Object.entries(QUOTA)) expect(run.tally[name], name).toBeGreaterThanOrEqual(least);
  expect(Object.keys(run.met['kill -9'])).toEqual(expect.arrayContaining(AIMS.slice(0, QUOTA.kills)));
});

it('left no relay unpolled', () => {
  expect(run.unpolled).toEqual([]);
});

it('put every agent in trouble back to work, or told a person, and emptied its outboxes', () => {
  expect(run.unfinished).toEqual([]);
});

it('touched no healthy agent, and typed into no dialog', () => {
  const touched = run.actors.flatMap(({ name, orders, harm, rescued, plot }) => {
    // A person who steps in may cross with an order that is already on its way.
    if (rescued && plot !== 'asking') return [];
    return [...orders.filter(({ stage }) => stage !== 'troubled'), ...harm].map((what) => ({ name, what }));
  });
  expect(touched).toEqual([]);
  expect(run.history.incidents.filter(({ agents }) => agents.join().includes('healthy'))).toEqual([]);
});

it('doubled no message and no restart', () => {
  for (const { name, orders, received, launches } of run.actors) {
    expect(repeated(orders.flatMap(({ text }) => text ?? [])), `texts sent twice to ${name}`).toEqual([]);
    expect(repeated(received), `messages submitted twice to ${name}`).toEqual([]);
    expect(launches.length, `launches of ${name}`).toBeLessThanOrEqual(1);
    const restarts = run.history.actions.filter(({ agent, type }) => agent === name && type === 'restart');
    const done = restarts.filter(({ outcome }) => outcome !== 'skipped' && outcome !== 'failed');
    expect(done.length, `restarts of ${name} that history says were made`).toBe(launches.length);
  }
  for (const name of REAL_AGENTS) {
    const done = run.history.actions.filter(({ agent, type, outcome }) => {
      return agent === name && type !== 'escalate' && outcome !== 'skipped' && outcome !== 'failed';
    });
    const deaths = run.met['real broker']?.restart ?? 0;
    // The broker is given no text to type, so each handoff follows its restart as a message of ours.
    expect(done.map(({ type }) => type).join(' ')).toMatch(new RegExp(`^(restart( notice)? ?){${deaths}}$`));
  }
});

it('restarted a crashed agent once through a host that was killed, and left its neighbour alone', ({ skip }) => {
  skip(!run.hostStarts, 'it needs tmux and Linux namespaces');
  expect(run.hostStarts).toEqual([1, 1 + run.met.host['agent crash']]);
  expect(run.history.actions.filter(({ agent }) => agent === 'host-healthy')).toEqual([]);
});

it("spoke through hooks only to sessions in trouble, never twice, and not after a person's Escape", () => {
  for (const { name, plot, heard } of run.sessions) {
    const actions = run.history.actions.filter(({ agent }) => agent === name);
    expect(repeated(heard), name).toEqual([]);
    expect(
      actions.map(({ text }) => text),
      name,
    ).toEqual(expect.arrayContaining(heard));
    if (plot === 'healthy' || plot === 'escaped') expect(actions, name).toEqual([]);
    if (plot === 'cutoff')
      expect(
        actions.filter(({ type }) => type === 'forget'),
        name,
      ).toHaveLength(1);
  }
});

it('credited no recovery to a step that was not taken', () => {
  for (const { id, endedBy } of run.history.incidents.filter(({ endedBy }) => endedBy)) {
    const taken = run.history.actions.filter(({ incidentId, outcome }) => incidentId === id && outcome !== 'skipped');
    expect(
      taken.map(({ type }) => type),
      id,
    ).toContain(endedBy);
  }
});

it('lost no alert, and sent those of one incident in order', () => {
  const escalated = run.history.incidents.filter(({ escalatedAt }) => escalatedAt !== undefined);
  for (const { id } of escalated) {
    const heard = run.alerts.filter(({ key }) => key === id);
    expect([heard[0]?.kind, heard.at(-1)?.kind], id).toEqual(['trigger', 'resolve']);
    expect(heard.map((alert) => alert.id)).toEqual(heard.map((alert) => alert.id).toSorted());
    const posts = run.slackPosts.filter((incident) => incident === id);
    expect(posts.length, `Slack's posts on ${id}`).toBeGreaterThanOrEqual(new Set(heard.map(alertOf)).size);
  }
  const heardIds = new Set(run.alerts.map(alertOf));
  expect(new Set(deliveredTo('webhook').map(alertOf))).toEqual(heardIds);
  expect(new Set(deliveredTo('slack').map(alertOf))).toEqual(heardIds);
  expect(new Set(run.alerts.map(({ key }) => key))).toEqual(new Set(escalated.map(({ id }) => id)));
});

it('lost no history row', () => {
  const { incidents, actions, events, model_calls: calls, spans } = run.history;
  // A relay numbers its incidents, actions, events, alerts and model calls in one series, so a loss leaves a gap.
  const ids = [...incidents, ...actions, ...events, ...calls, ...deliveredTo('webhook')].map(alertOf);
  for (const [relay, own] of Map.groupBy(ids, (id) => id.split('~')[0])) {
    const numbers = own.map((id) => Number.parseInt(id.split('-').at(-1), 36)).sort((a, b) => a - b);
    expect(numbers, relay).toEqual(numbers.map((_, index) => index + 1));
  }
  expect(incidents.filter(({ state }) => state !== 'resolved')).toEqual([]);
  expect(actions.filter(({ outcome }) => outcome === 'queued')).toEqual([]);

  for (const { name, orders } of run.actors) {
    const recorded = actions.filter(({ agent }) => agent === name).map(({ text }) => text);
    expect(recorded, name).toEqual(expect.arrayContaining(orders.flatMap(({ text }) => text ?? [])));
  }
  for (const [agent, own] of Map.groupBy(spans, (span) => span.agent)) {
    expect(
      own.slice(0, -1).filter(({ to }) => to === null),
      `unended spans of ${agent}`,
    ).toEqual([]);
  }
});

it('never failed in its own code', () => {
  const failures = run.logs.filter(({ event }) => ['tick_failed', 'dispatch_failed'].includes(event));
  expect(failures).toEqual([]);
});
