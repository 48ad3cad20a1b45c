import type { HistoryRecord } from '../domain/history.ts';
import { KEYS, type Row, rowsOf, type Table } from './rows.ts';

/** Characters of rows bound to one statement. More rows go into further statements of the same batch. */
const MAX_STATEMENT_CHARS = 500_000;

/** A write that timed out may still land after later ones, and must not reopen what they ended. */
const ENDED: Partial<Record<Table, string>> = {
  incidents: 'resolved_at IS NOT NULL',
  actions: "outcome <> 'queued'",
  deliveries: "outcome <> 'retrying'",
  spans: 'ended_at IS NOT NULL',
  tasks: 'ended_at IS NOT NULL',
};

/** Indexed columns that seldom change. To assign one costs a row for each of its indexes, even with the same value. */
const STEADY: Partial<Record<Table, string[]>> = {
  incidents: ['at', 'relay', 'condition', 'severity'],
  actions: ['at', 'relay', 'agent', 'incident_id'],
};

/** Writes all of the records or none, and returns the rows billed. One that is already there as given costs none. */
export async function writeHistory(db: D1Database, records: HistoryRecord[]): Promise<number> {
  const statements = [...latestRows(records)].flatMap(([table, byKey]) => {
    const rows = [...byKey.values()];
    const columns = Object.keys(rows[0] ?? {});
    const steady = STEADY[table];
    const upserts = [...(steady ? [upsertSql(table, columns, steady)] : []), upsertSql(table, columns, [])];
    return jsonChunks(rows).flatMap((chunk) => upserts.map((sql) => db.prepare(sql).bind(chunk)));
  });
  const results = statements.length > 0 ? await db.batch(statements) : [];
  return results.reduce((rows, { meta }) => rows + meta.rows_written, 0);
}

function latestRows(records: HistoryRecord[]): Map<Table, Map<string, Row>> {
  const tables = new Map<Table, Map<string, Row>>();
  for (const [table, row] of records.flatMap(rowsOf)) {
    const byKey = tables.get(table) ?? new Map<string, Row>();
    byKey.set(JSON.stringify(KEYS[table].map((column) => row[column])), row);
    tables.set(table, byKey);
  }
  return tables;
}

/**
 * It updates only rows that have not changed in the columns of `same`.
 * Rows travel as one JSON value, since a statement takes only 100 parameters. SQLite's grammar needs the `WHERE true`.
 */
function upsertSql(table: Table, columns: string[], same: string[]): string {
  const key: readonly string[] = KEYS[table];
  const changes = columns
    .filter((column) => !key.includes(column) && !same.includes(column))
    .map((column) => `${column} = excluded.${column}`);
  const unchanged = same.map((column) => ` AND ${column} IS excluded.${column}`).join('');
  const ended = ENDED[table];
  const stillEnded = ended ? ` AND (excluded.${ended} OR NOT ${ended})` : '';
  return `INSERT INTO ${table} (${columns.join(', ')})
    SELECT ${columns.map((column) => `value ->> '${column}'`).join(', ')} FROM json_each(?) WHERE true
    ON CONFLICT (${key.join(', ')}) DO UPDATE SET ${changes.join(', ')}
    WHERE body <> excluded.body${stillEnded}${unchanged}`;
}

function jsonChunks(rows: Row[]): string[] {
  const chunks: string[][] = [];
  let size = Number.POSITIVE_INFINITY;
  for (const row of rows) {
    const json = JSON.stringify(row);
    if (size + json.length > MAX_STATEMENT_CHARS) {
      chunks.push([]);
      size = 0;
    }
    chunks.at(-1)?.push(json);
    size += json.length;
  }
  return chunks.map((chunk) => `[${chunk.join(',')}]`);
}
