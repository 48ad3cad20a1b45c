import { DAY, HOUR, MINUTE, startOf } from '../../../src/domain/duration.ts';
import type { HistoryRecord } from '../../../src/domain/history.ts';
import { listIncidents, readIncident } from '../../../src/history/incidents.ts';
import { listSpans } from '../../../src/history/records.ts';
import { databaseBytes, pruneHistory, pruneNames } from '../../../src/history/retention.ts';
import { rollUp } from '../../../src/history/rollups/write.ts';
import { writeHistory } from '../../../src/history/write.ts';
import { sum } from '../report.ts';

/** Assumed: each agent finishes this many tasks a day, with a commit for each. */
export const TASKS_A_DAY = 8;
/** Pages are 4 kB, so one stall's size is taken from many copies of it. */
const COPIES = 200;
const WORDS = 'Rework the checkout service and keep its tests passing. '.repeat(5);

/** What history keeps of something, and the rows billed to write it and to prune it. */
export interface Kept {
  bytes: number;
  written: number;
  pruned: number;
}

/** It empties the database. */
async function measure(
  database: D1Database,
  times: number,
  store: (db: D1Database) => Promise<unknown>,
): Promise<Kept> {
  let rows = 0;
  const db = {
    prepare: (sql: string) => database.prepare(sql),
    async batch(statements: D1PreparedStatement[]) {
      const results = await database.batch(statements);
      rows += sum(results.map(({ meta }) => meta.rows_written));
      return results;
    },
  } as D1Database;
  const rowsOf = async (work: () => Promise<unknown>): Promise<number> => {
    rows = 0;
    await work();
    return rows / times;
  };
  const prune = (): Promise<void> => pruneHistory(db, Date.now() + 30 * DAY).then(() => pruneNames(db));
  await prune();
  const before = await databaseBytes(db);
  const written = await rowsOf(() => store(db));
  const bytes = ((await databaseBytes(db)) - before) / times;
  return { bytes, written, pruned: await rowsOf(prune) };
}

/** The one stall that the database holds. */
export async function keptOfStall(db: D1Database): Promise<Kept> {
  const [{ id = '', relay, agent } = {}] = (await listIncidents(db, {})).incidents;
  const stall = await readIncident(db, id);
  if (!stall) throw new Error('The stall left no incident.');
  const { spans } = await listSpans(db, { relay, agent: agent ?? undefined });
  const records: HistoryRecord[] = [
    { kind: 'incident', incident: stall.incident, context: stall.context },
    ...stall.actions.map((action) => ({ kind: 'action' as const, action })),
    ...stall.deliveries.map((delivery) => ({ kind: 'delivery' as const, delivery })),
    ...stall.events.map((event) => ({ kind: 'event' as const, event })),
    ...spans.filter(({ to }) => to !== null).map((span) => ({ kind: 'span' as const, span })),
  ];
  const copy = (n: number): HistoryRecord[] =>
    JSON.parse(JSON.stringify(records), (key, value) => {
      if (key === 'id' || key === 'incidentId') return `${value}-${n}`;
      return key === 'from' && typeof value === 'number' ? value + n : value;
    });
  return measure(db, COPIES, (counted) =>
    writeHistory(counted, Array.from({ length: COPIES }, (_, n) => copy(n)).flat()),
  );
}

/** An hour of one relay's tasks, commits, tokens and rollups, from a day of them. */
export function keptOfHour(db: D1Database, agents: number): Promise<Kept> {
  const day = startOf(DAY, Date.now()) + DAY;
  const [started, ended]: [HistoryRecord[], HistoryRecord[]] = [[], []];
  for (let n = 0; n < agents; n++) {
    const who = { relay: 'kept', agent: `kept-agent-${n}` };
    for (let from = day; from < day + DAY; from += DAY / TASKS_A_DAY) {
      const [done, to] = [from + DAY / TASKS_A_DAY - MINUTE, from + DAY / TASKS_A_DAY];
      const task = { ...who, text: WORDS, from, commits: [] };
      const working = { ...who, condition: 'working', status: 'working', reason: 'It is working.', from } as const;
      const resting = { ...working, condition: 'done', status: 'idle', from: done } as const;
      started.push({ kind: 'task', task: { ...task, to: null, outcome: 'open' } });
      started.push(...[working, resting].map((span) => ({ kind: 'span' as const, span: { ...span, to: null } })));
      ended.push(
        { kind: 'task', task: { ...task, to: done, outcome: 'finished', lastWords: WORDS } },
        { kind: 'commit', commit: { ...who, id: `${n}`, at: done, text: '1a2b3c4 Round the totals' } },
        { kind: 'span', span: { ...working, to: done } },
        { kind: 'span', span: { ...resting, to } },
      );
    }
    // A relay of up to 30 writes tokens more often than hourly, and at each task's end.
    const rows = agents > 30 ? 24 : DAY / MINUTE / agents + TASKS_A_DAY;
    const tokens = {
      inputTokens: 900,
      outputTokens: 4000,
      cacheWriteTokens: 2e4,
      cacheReadTokens: 7e5,
      costUsd: 0.4321,
    };
    for (let row = 0; row < rows; row++) {
      ended.push({ kind: 'usage', usage: { ...who, ...tokens, id: `${n}`, at: day + Math.floor((row * DAY) / rows) } });
    }
  }
  return measure(db, DAY / HOUR, async (counted) => {
    await writeHistory(counted, started);
    await writeHistory(counted, ended);
    await rollUp(counted, day + DAY + HOUR / 2, 20);
  });
}
