import type { SQLInputValue } from 'node:sqlite';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { MINUTE } from '../../src/domain/duration.ts';

const SWEEP_INTERVAL_MS = 10 * MINUTE;
const FAST = { params: { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 16 } };

export type Query = <Row>(sql: string, ...values: SQLInputValue[]) => Row[];

/** The two temporary tables are in memory. `pack` is the stored row that holds a copy, if there is one yet. */
export const PACKED_TABLES = `
  CREATE TABLE IF NOT EXISTS packs (id INTEGER PRIMARY KEY, agent TEXT, body BLOB);
  CREATE TEMP TABLE entries (seq INTEGER PRIMARY KEY, agent TEXT, field TEXT, json TEXT, pack INTEGER);
  CREATE TEMP TABLE bookmarks (agent TEXT, key TEXT, json TEXT, pack INTEGER, PRIMARY KEY (agent, key));
  CREATE INDEX temp.entries_by_agent ON entries (agent, seq);
  CREATE INDEX temp.entries_by_field ON entries (agent, field, seq);
  CREATE INDEX temp.entries_by_pack ON entries (pack, agent);`;

interface Pack {
  entries: { seq: number; field: string; json: string }[];
  bookmarks: { key: string; json: string }[];
}

/**
 * Stores what agents' output adds to the journal. Row by row, a line of 80 bytes would cost several pages, so
 * each agent's news is written as one compressed row, which is never rewritten. Call these within a transaction.
 */
export class Packs {
  readonly #query: Query;
  #sweptAt = Date.now();

  constructor(query: Query) {
    this.#query = query;
  }

  /** Fills the tables in memory. Entries that newer ones had pushed out come back too. */
  load(): void {
    const query = this.#query;
    for (const row of query<{ id: number; agent: string; body: Uint8Array }>('SELECT * FROM packs ORDER BY id')) {
      const { entries, bookmarks }: Pack = JSON.parse(brotliDecompressSync(row.body).toString());
      for (const { seq, field, json } of entries) {
        query('INSERT INTO temp.entries VALUES (?, ?, ?, ?, ?)', seq, row.agent, field, json, row.id);
      }
      for (const { key, json } of bookmarks)
        query('REPLACE INTO bookmarks VALUES (?, ?, ?, ?)', row.agent, key, json, row.id);
    }
    // Stored format 1 had a row for each entry.
    if (query("SELECT 1 FROM main.sqlite_master WHERE name = 'entries'").length === 0) return;
    query('INSERT INTO temp.entries SELECT seq, agent, field, json, NULL FROM main.entries');
    query("REPLACE INTO facts SELECT '', 'head', CAST(seq AS TEXT) FROM main.sqlite_sequence WHERE name = 'entries'");
    query('DROP TABLE main.entries');
    this.saveAll();
  }

  save(agent: string): void {
    const [query, unsaved] = [this.#query, 'WHERE pack IS NULL AND agent = ?'];
    const pack: Pack = {
      entries: query(`SELECT seq, field, json FROM temp.entries INDEXED BY entries_by_pack ${unsaved}`, agent),
      bookmarks: query(`SELECT key, json FROM bookmarks ${unsaved}`, agent),
    };
    if (pack.entries.length + pack.bookmarks.length === 0) return;
    const body = brotliCompressSync(JSON.stringify(pack), FAST);
    const id = query<{ id: number }>('INSERT INTO packs VALUES (NULL, ?, ?) RETURNING id', agent, body)[0]?.id ?? null;
    query(`UPDATE temp.entries INDEXED BY entries_by_pack SET pack = ? ${unsaved}`, id, agent);
    query(`UPDATE bookmarks SET pack = ? ${unsaved}`, id, agent);
  }

  saveAll(): void {
    const sql =
      'SELECT agent FROM temp.entries WHERE pack IS NULL UNION SELECT agent FROM bookmarks WHERE pack IS NULL';
    for (const { agent } of this.#query<{ agent: string }>(sql)) this.save(agent);
    if (Date.now() - this.#sweptAt < SWEEP_INTERVAL_MS) return;
    this.#sweptAt = Date.now();
    this.#query(`DELETE FROM packs WHERE NOT EXISTS (SELECT 1 FROM temp.entries WHERE pack = packs.id)
      AND id NOT IN (SELECT pack FROM bookmarks)`);
  }

  /** After entries have been deleted, which would otherwise come back at the next start. */
  saveAfresh(agent: string): void {
    this.#query('DELETE FROM packs WHERE agent = ?', agent);
    this.#query('UPDATE temp.entries SET pack = NULL WHERE agent = ?', agent);
    this.#query('UPDATE bookmarks SET pack = NULL WHERE agent = ?', agent);
    this.save(agent);
  }
}
