import { applyD1Migrations, reset } from 'cloudflare:test';
import { env } from 'cloudflare:workers';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { seedIncidents } from '../../bench/fleet/simulation/history.ts';
import { DAY, HOUR, MINUTE } from '../../src/domain/duration.ts';
import { isInTrouble, reportSchema } from '../../src/domain/report.ts';
import { type Analytics, readAnalytics } from '../../src/history/analytics.ts';
import { listIncidents, markFalseAlarm, readIncident } from '../../src/history/incidents.ts';
import { readReport } from '../../src/history/report.ts';
import { makeRoom, pruneHistory, pruneNames } from '../../src/history/retention.ts';
import { rollUp } from '../../src/history/rollups/write.ts';
import { writeHistory } from '../../src/history/write.ts';
import { readAgentHistory } from '../../src/operations/agent-report.ts';
import { T0 } from '../support/alerts.ts';
import { costOf, freshDatabase } from '../support/d1.ts';
import {
  action,
  call,
  commit,
  delivery,
  incident,
  placed,
  resolved,
  span,
  task,
  usage,
} from '../support/history-records.ts';

const db = env.DB;
const count = (table) => db.prepare(`SELECT count(*) AS n FROM ${table}`).first('n');

/** A database that takes no writes, so that nothing is rolled up. */
const readOnly = {
  prepare: (sql) => {
    if (/^(?:INSERT|UPDATE|DELETE)/.test(sql)) throw new Error('The daily write limit is spent');
    return db.prepare(sql);
  },
  batch: (statements) => db.batch(statements),
};

describe('a released database, once migrated', () => {
  const now = Date.now();
  const month = { since: now - 30 * DAY, until: now };
  let unrolled: Analytics;

  beforeAll(async () => {
    await reset();
    await applyD1Migrations(db, env.TEST_MIGRATIONS.slice(0, 1));
    await seedIncidents(db, { relays: 3, agents: 4, incidents: 6000, days: 29, until: now });
    await applyD1Migrations(db, env.TEST_MIGRATIONS);
    unrolled = await readAnalytics(readOnly, month, now);
    expect(await rollUp(db, now, 200)).toBe(true);
  });

  it('gives the same figures before and after it is rolled up, and then reads no records', async () => {
    expect(unrolled.totals).toMatchObject({ incidents: 6000, timeToRecover: { count: 6000 } });
    const { read, written } = await costOf(async () => expect(await readAnalytics(db, month, now)).toEqual(unrolled));
    expect([read < 4000, written]).toEqual([true, 0]);
    const report = await costOf(async () => {
      expect((await readReport(db, month, now)).totals.tracker.reminders).toBe(6000);
    });
    expect(report.read).toBeLessThan(1500);
  });

  it.each([
    {},
    { relay: 'r1' },
    { condition: 'auth' },
    { condition: 'idle', severity: 'critical' },
    { relay: 'r1', condition: 'hung' },
    { relay: 'r2', condition: 'loop', state: 'resolved' },
    { severity: 'info' },
    { state: 'open' },
    { state: 'escalated', agent: 'agent-4' },
    { agent: 'AGENT-4' },
    { agent: 'agent-4', relay: 'r1' },
    { agent: 'agent-4', relay: 'r2' },
    { agent: '*t-4' },
    { agent: 'nobody' },
    { since: now - 20 * DAY, until: now - 19 * DAY },
  ])('lists %j, and its next page, in under 200 rows', async (query) => {
    let cursor: string | undefined;
    const page = () => costOf(async () => ({ nextCursor: cursor } = await listIncidents(db, { ...query, cursor })));
    expect((await page()).read).toBeLessThan(200);
    expect((await page()).read).toBeLessThan(200);
  });

  it("reads an agent's page and an old incident's in under 200 rows", async () => {
    const agent = await costOf(async () => {
      const { incidents, events, spans } = await readAgentHistory(db, 'r1', 'Agent-4', now - DAY);
      expect([incidents.length, events.length, spans.length > 30]).toEqual([20, 20, true]);
    });
    expect(agent.read).toBeLessThan(200);
    const old = await costOf(async () => {
      const { actions, deliveries, events } = await readIncident(db, 'r2~5990');
      expect([actions.length, deliveries.length, events.length]).toEqual([1, 1, 1]);
    });
    expect(old.read).toBeLessThan(20);
  });

  it('costs few rows in a minute with nothing to prune or roll up', async () => {
    const { read, written } = await costOf(() => Promise.all([pruneHistory(db, now - 90 * DAY), rollUp(db, now, 8)]));
    expect([read < 100, written]).toEqual([true, 0]);
  });

  it('makes room from the oldest history, and never from the last day', async () => {
    const size = await pruneHistory(db, 0);
    await makeRoom(db, now);
    expect(await count('incidents')).toBeGreaterThan(5900);
    while (await makeRoom(db, now));
    await pruneNames(db);
    expect(await pruneHistory(db, 0)).toBeLessThan(size / 4);
    expect((await listIncidents(db, { since: now - DAY, limit: 500 })).incidents).toHaveLength(206);
    expect(await count('incident_agents')).toBeLessThan(210);
    expect(await count('rollups')).toBeLessThan(4 * 30);
  });
});

it('agrees with the records, whatever lands late, lands twice or is rolled up meanwhile', async () => {
  const time = fc.integer({ min: 0, max: 50 * 60 }).map((minutes) => T0 + minutes * MINUTE);
  const step = fc.record({
    kind: fc.nat(8),
    relay: fc.constantFrom('main', 'lab'),
    n: fc.nat(2),
    at: time,
    rolls: fc.nat(9),
  });
  const now = T0 + 51 * HOUR;
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 25, maxLength: 25 }), time, async (steps, since) => {
      await freshDatabase(T0);
      for (const [index, { kind, relay, n, at, rolls }] of steps.entries()) {
        const [id, own] = [`${relay}~${n}`, { relay, agent: `agent ${n}` }];
        const opened = { ...own, id, agents: [own.agent], openedAt: T0 + n * 13 * HOUR, escalatedAt: T0 };
        const records = [
          [span(T0 + n * HOUR, null, own)],
          [span(T0 + n * HOUR, at + n * HOUR, own)],
          [incident(opened)],
          [incident({ ...opened, ...resolved(now) })],
          [delivery({ id, relay, incidentId: id })],
          [usage({ ...own, id: `${index}`, at }), commit({ ...own, id: `${index}`, at })],
          [call({ ...own, id: `${index}`, at, costUsd: 0.25 }), action({ ...own, id: `${index}`, at })],
          [task(T0 + index, at + index, own)],
          [],
        ][kind];
        if (kind === 8) await markFalseAlarm(db, id, rolls % 2 === 0);
        await Promise.all([rollUp(db, now, rolls), writeHistory(db, records), rollUp(db, now, rolls)]);
        await writeHistory(db, records);
      }
      const read = (from) =>
        Promise.all(
          [{ since: T0 }, { since, relay: 'lab' }, { since }].flatMap((query) => [
            readAnalytics(from, query, now),
            readReport(from, query, now).then(({ totals, agents }) => [totals, new Set(agents)]),
          ]),
        );
      const partlyRolled = await read(readOnly);
      expect(await rollUp(db, now, 100)).toBe(true);
      const rolled = await read(db);
      await db.exec('DELETE FROM rollups; UPDATE rollup_state SET until = 0');
      const raw = await read(readOnly);
      expect(rolled).toEqual(raw);
      expect(partlyRolled).toEqual(raw);
    }),
    { seed: 15, numRuns: 4, endOnFailure: true },
  );
});

it('takes back the time of an open span once it is ended where an outage began', async () => {
  await freshDatabase(T0);
  await writeHistory(db, [span(T0, null)]);
  await rollUp(db, T0 + 2 * DAY, 20);
  await writeHistory(db, [span(T0, T0 + 10_000), span(T0 + 2 * DAY, null)]);
  const { totals } = await readAnalytics(db, { since: T0 }, T0 + 2 * DAY + 5000);
  expect(totals.time.workingMs).toBe(15_000);
});

it('counts no time as lost, and sees no trouble, where nothing is expected of an agent', async () => {
  await freshDatabase(T0);
  const idle = { condition: 'idle', status: 'idle' };
  const resting = { ...idle, resting: true };
  await writeHistory(db, [span(T0, T0 + HOUR, resting), span(T0 + HOUR, null, resting)]);
  await writeHistory(db, [span(T0, null, { ...idle, agent: 'Stalled' })]);
  const { agents } = await readReport(db, { since: T0 }, T0 + 4 * HOUR);
  expect(agents.map((agent) => [agent.name, agent.idleMs, isInTrouble(agent)])).toEqual([
    ['Stalled', 4 * HOUR, true],
    ['Frontend', 0, false],
  ]);
});

it('lists and counts a continued task once, though its first part was rolled up as done', async () => {
  await freshDatabase(T0);
  await writeHistory(db, [span(T0, null), task(T0, T0 + HOUR, { outcome: 'ended' })]);
  await rollUp(db, T0 + 3 * HOUR, 20);
  await writeHistory(db, [task(T0, T0 + HOUR, { outcome: 'continued' }), task(T0 + 3 * HOUR, T0 + 4 * HOUR)]);
  const { agents } = await readReport(db, { since: T0 }, T0 + 5 * HOUR);
  expect(agents).toMatchObject([{ tasksDone: 1, tasks: [{ outcome: 'finished' }] }]);
});

it('reports each agent, with totals by relay and project', async () => {
  await freshDatabase(T0);
  const api = { agent: '__proto__' };
  const blocked = (condition) => ({ ...api, condition, status: 'blocked', reason: 'It asks.' });
  await writeHistory(db, [
    ...[placed('shop'), placed('shop', api), span(T0, null, { relay: 'lab' })],
    ...[span(T0 - HOUR, T0 + 2 * HOUR), span(T0 + 2 * HOUR, null, { condition: 'done', status: 'idle' })],
    ...[span(T0, T0 + HOUR, blocked('rate_limited')), span(T0 + HOUR, null, blocked('asking'))],
    ...[task(T0 - DAY, T0 - 1), task(T0 - 1, T0 + 2 * HOUR, { lastWords: 'All pass.' }), task(T0, null, api)],
    ...[commit({ id: 'a' }), usage({ id: 'a' }), usage({ id: 'b', ...api, costUsd: null })],
    ...[action({ id: 'a' }), action({ id: 'b', outcome: 'skipped' }), action({ id: 'c', by: 'api' })],
    call({ id: 'a', costUsd: 0.01 }),
  ]);
  const report = reportSchema.parse(await readReport(db, { since: T0 }, T0 + 4 * HOUR));
  expect(report.agents).toMatchObject([
    {
      name: '__proto__',
      blockedMs: 4 * HOUR,
      waitingMs: 3 * HOUR,
      state: { condition: 'asking' },
      usage: { costUsd: null },
    },
    { relay: 'lab', workingMs: 4 * HOUR, tasks: [] },
    {
      relay: 'main',
      name: 'Frontend',
      place: { project: 'shop' },
      tasks: [{ outcome: 'finished', lastWords: 'All pass.' }],
      ...{ tasksDone: 1, commits: 1, workingMs: 2 * HOUR, usage: { outputTokens: 20, costUsd: 0.5 } },
      tracker: { reminders: 1, costUsd: 0.01 },
    },
  ]);
  expect(report.projects).toMatchObject([
    { project: null, workingMs: 4 * HOUR },
    { project: 'shop', workingMs: 2 * HOUR, usage: { outputTokens: 40, costUsd: null }, knownCostUsd: 0.5 },
  ]);
  expect(report.relays.map(({ relay }) => relay)).toEqual(['main', 'lab']);
  expect(report.totals.workingMs).toBe(6 * HOUR);
});
