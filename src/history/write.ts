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
};

/** Writes all of the records or none. A row that is already there as given costs no write. */
export async function writeHistory(db: D1Database, records: HistoryRecord[]): Promise<void> {
  const statements = [...latestRows(records)].flatMap(([table, byKey]) => {
    const rows = [...byKey.values()];
    const statement = db.prepare(upsertSql(table, Object.keys(rows[0] ?? {})));
    return jsonChunks(rows).map((chunk) => statement.bind(chunk));
  });
  if (statements.length > 0) await db.batch(statements);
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

/** Rows travel as one JSON value, since a statement takes only 100 parameters. SQLite's grammar needs the `WHERE true`. */
function upsertSql(table: Table, columns: string[]): string {
  const key: readonly string[] = KEYS[table];
  const changes = columns.filter((column) => !key.includes(column)).map((column) => `${column} = excluded.${column}`);
  const ended = ENDED[table];
  const stillEnded = ended ? ` AND (excluded.${ended} OR NOT ${ended})` : '';
  return `INSERT INTO ${table} (${columns.join(', ')})
    SELECT ${columns.map((column) => `value ->> '${column}'`).join(', ')} FROM json_each(?) WHERE true
    ON CONFLICT (${key.join(', ')}) DO UPDATE SET ${changes.join(', ')} WHERE body <> excluded.body${stillEnded}`;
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
