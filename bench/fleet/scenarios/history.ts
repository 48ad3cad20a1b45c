import { DAY, SECOND } from '../../../src/domain/duration.ts';
import { type MeteredTracker, startMeteredTracker } from '../meter/runtime.ts';
import { median, most, type Row, seconds, sum, whole } from '../report.ts';
import { seedIncidents, seedWork } from '../simulation/history.ts';

const PAST = { relays: 100, agents: 50, incidents: 200_000, days: 30 };
const TRIES = 5;

const LISTS = [
  '',
  'relay=r7',
  'condition=auth',
  'severity=critical',
  'state=open',
  'relay=r7&condition=auth',
  'condition=idle&severity=critical',
  'agent=agent-107',
  'relay=r7&agent=AGENT-107&condition=loop',
];

async function measure(tracker: MeteredTracker, path: string): Promise<{ rows: number; ms: number }> {
  const { length } = (await tracker.readings()).d1;
  const from = performance.now();
  await tracker.get(path);
  const ms = performance.now() - from;
  return { rows: sum((await tracker.readings()).d1.slice(length).map(({ rowsRead }) => rowsRead)), ms };
}

async function pageRow(tracker: MeteredTracker, name: string, paths: string[], limit?: number): Promise<Row> {
  const counts: number[] = [];
  for (const path of paths) counts.push((await measure(tracker, path)).rows);
  return {
    measure: `Rows read at ${whole(PAST.incidents)} incidents: ${name}`,
    measured: whole(most(counts)),
    target: limit === undefined ? undefined : { text: `under ${limit}`, met: most(counts) < limit },
  };
}

async function sumsRow(tracker: MeteredTracker, name: string, path: string): Promise<Row> {
  const tries: { rows: number; ms: number }[] = [];
  while (tries.length < TRIES) tries.push(await measure(tracker, path));
  const [rows, ms] = [most(tries.map((each) => each.rows)), median(tries.map((each) => each.ms))];
  return {
    measure: `${PAST.days} days of ${name} there`,
    measured: `${whole(rows)} rows, ${(ms / SECOND).toFixed(2)} s`,
    target: { text: 'under 50,000 and 0.3 s', met: rows < 50_000 && ms < 300 },
  };
}

/** A month of 100 relays of 50 agents, stored as the first release did, then migrated and rolled up. */
export async function history(): Promise<Row[]> {
  const past = { ...PAST, until: Date.now() };
  const relayServers = [{ id: 'r7', type: 'push' }];
  const tracker = await startMeteredTracker({ relayServers }, (db) => seedIncidents(db, past));
  try {
    await seedWork(tracker.database, past);
    console.log('Stored. Cron is rolling it up');
    do await tracker.runCron();
    while (await tracker.database.prepare('SELECT 1 FROM rollup_gaps').first());
    // It begins in the middle of an hour, which is the dearer case.
    const month = `since=${past.until - PAST.days * DAY}`;
    return [
      { measure: `Migrating ${whole(PAST.incidents)} incidents`, measured: seconds(tracker.migrationMs) },
      await pageRow(tracker, "an agent's page", ['/api/relays/r7/agents/Agent-107'], 200),
      await pageRow(tracker, 'an incident', ['/api/incidents/r0~100', '/api/incidents/r0~199900'], 200),
      await pageRow(
        tracker,
        `the worst of ${LISTS.length} filtered lists`,
        LISTS.map((query) => `/api/incidents?${query}`),
        200,
      ),
      await pageRow(tracker, 'a list by a pattern that fits 11 agents', ['/api/incidents?agent=agent-107*']),
      await sumsRow(tracker, 'analytics', `/api/analytics?${month}&timeZone=Asia/Kolkata`),
      await sumsRow(tracker, 'the report', `/api/report?${month}`),
    ];
  } finally {
    await tracker.stop();
  }
}
