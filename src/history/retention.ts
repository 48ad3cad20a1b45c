import { DAY } from '../domain/duration.ts';
import { KEYS, type Table } from './rows.ts';

/** Rows taken from each table in one run, so that shortening the retention never stalls the database. */
const MAX_PRUNED_ROWS = 2000;

const OLD_INCIDENT = 'at < ?1 AND resolved_at < ?1';
const OLD_AND_ORPHANED = 'at < ?1 AND NOT EXISTS (SELECT 1 FROM incidents WHERE incidents.id = incident_id)';

function oldest(columns: string, table: Table, condition: string): string {
  return `SELECT ${columns} FROM ${table} WHERE ${condition} LIMIT ${MAX_PRUNED_ROWS}`;
}

function deleteSql(table: Table, condition: string): string {
  const key = KEYS[table].join(', ');
  return `DELETE FROM ${table} WHERE (${key}) IN (${oldest(key, table, condition)})`;
}

/** Deletes what ended before `before`. Whatever is still open stays, and so does all that belongs to a kept incident. */
export async function pruneHistory(db: D1Database, before: number): Promise<void> {
  const statements = [
    `DELETE FROM incident_contexts WHERE id IN (${oldest('id', 'incidents', OLD_INCIDENT)})`,
    deleteSql('incidents', OLD_INCIDENT),
    deleteSql('actions', `${OLD_AND_ORPHANED} AND outcome <> 'queued'`),
    deleteSql('deliveries', `${OLD_AND_ORPHANED} AND outcome <> 'retrying'`),
    deleteSql('events', OLD_AND_ORPHANED),
    deleteSql('spans', 'ended_at < ?1'),
    deleteSql('model_calls', 'at < ?1'),
    `DELETE FROM model_budget WHERE day <= ?1 - ${DAY}`,
    'DELETE FROM silences WHERE expires_at < ?1',
  ];
  await db.batch(statements.map((sql) => db.prepare(sql).bind(before)));
}
