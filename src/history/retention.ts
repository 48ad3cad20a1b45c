import { DAY, HOUR } from '../domain/duration.ts';
import { errorMessage } from '../domain/text.ts';
import { log } from '../log.ts';
import { KEYS, type Table } from './rows.ts';

/** Rows taken from each table in one run, so that shortening the retention never stalls the database. */
const MAX_PRUNED_ROWS = 2000;
/** How much of the oldest history goes at a time when there is no room. The last day never does. */
const ROOM_STEP = 6 * HOUR;

const OLD_INCIDENT = "severity IN ('info', 'warning', 'critical') AND at < ?1 AND resolved_at < ?1";
const OLD_AND_ORPHANED = 'at < ?1 AND NOT EXISTS (SELECT 1 FROM incidents WHERE incidents.id = incident_id)';

function oldest(columns: string, table: string, condition: string): string {
  return `SELECT ${columns} FROM ${table} WHERE ${condition} LIMIT ${MAX_PRUNED_ROWS}`;
}

function deleteSql(table: Table, condition: string): string {
  const key = KEYS[table].join(', ');
  return `DELETE FROM ${table} WHERE (${key}) IN (${oldest(key, table, condition)})`;
}

/**
 * Deletes what ended before `before`. Whatever is still open stays, and so does all that belongs to a kept incident.
 * Returns the database's size in bytes.
 */
export async function pruneHistory(db: D1Database, before: number): Promise<number> {
  const statements = [
    `DELETE FROM incident_contexts WHERE id IN (${oldest('id', 'incidents', OLD_INCIDENT)})`,
    deleteSql('incidents', OLD_INCIDENT),
    deleteSql('actions', `${OLD_AND_ORPHANED} AND outcome <> 'queued'`),
    deleteSql('deliveries', `${OLD_AND_ORPHANED} AND outcome <> 'retrying'`),
    deleteSql('events', OLD_AND_ORPHANED),
    ...(['spans', 'tasks'] as const).map((table) => deleteSql(table, 'ended_at < ?1')),
    ...(['model_calls', 'commits', 'usage'] as const).map((table) => deleteSql(table, 'at < ?1')),
    ...[HOUR, DAY].map(
      (size) =>
        `DELETE FROM rollups WHERE rowid IN (${oldest('rowid', 'rollups', `size = ${size} AND start <= ?1 - ${size}`)})`,
    ),
    `DELETE FROM model_budget WHERE day <= ?1 - ${DAY}`,
    `DELETE FROM daily_reports WHERE day < date(?1 / 1000, 'unixepoch', '-2 days')`,
    'DELETE FROM silences WHERE expires_at < ?1',
  ];
  const results = await db.batch(statements.map((sql) => db.prepare(sql).bind(before)));
  return results.at(-1)?.meta.size_after ?? 0;
}

/** Deletes what only pointed to pruned records. It reads a few rows for every name, so it is not for every minute. */
export async function pruneNames(db: D1Database): Promise<void> {
  const none = (table: string): string =>
    `NOT EXISTS (SELECT 1 FROM ${table} AS kept WHERE kept.relay = agents.relay AND kept.agent = agents.agent)`;
  await db.batch([
    db.prepare(
      `DELETE FROM incident_agents WHERE (relay, agent, at, id) IN (
         SELECT relay, agent, at, id FROM agents CROSS JOIN incident_agents AS link USING (relay, agent)
         WHERE at < coalesce((SELECT min(ended_at) FROM spans), at + 1)
           AND NOT EXISTS (SELECT 1 FROM incidents WHERE incidents.id = link.id)
         LIMIT ${50 * MAX_PRUNED_ROWS})`,
    ),
    db.prepare(`DELETE FROM agents WHERE ${['spans', 'incident_agents', 'tasks'].map(none).join(' AND ')}`),
  ]);
}

export async function databaseBytes(db: D1Database): Promise<number> {
  return (await db.prepare('SELECT 1').all()).meta.size_after;
}

export function isDatabaseFull(error: unknown): boolean {
  return errorMessage(error).includes('Exceeded maximum DB size');
}

/** Prunes the oldest history, whatever the retention. Returns the time before which it did, if there was any. */
export async function makeRoom(db: D1Database, now: number): Promise<number | undefined> {
  const first = await db.prepare('SELECT min(ended_at) AS first FROM spans').first<number | null>('first');
  if (first === null || first >= now - DAY) return undefined;
  const before = Math.min(first + ROOM_STEP, now - DAY);
  await pruneHistory(db, before);
  log('history_pruned_for_room', { before }, 'warn');
  return before;
}
