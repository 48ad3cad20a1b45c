import { randomUUID } from 'node:crypto';
import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite';
import type { Observation } from '../../src/domain/observation.ts';
import { PACKED_TABLES, Packs } from './packs.ts';

/** How many of each are kept for one agent. A tracker that stays away for longer misses the oldest. */
const KEPT = { newLogLines: 5000, events: 2000, spent: 5000, messages: 200, heartbeats: 20, notes: 50 } as const;

/** Whole pages are written, and most changes are far smaller than SQLite's usual 4 kB. */
const PAGE_BYTES = 1024;

/** Fields that pile up. */
export type ListField = keyof typeof KEPT;
/** Fields of which only the newest value matters. */
export type LatestField = 'screen' | 'task' | 'trail' | 'continuityNote' | 'workspace' | 'contextPercentLeft';

export interface Entry {
  seq: number;
  field: ListField | LatestField;
  json: string;
}

export function isListField(field: string): field is ListField {
  return Object.hasOwn(KEPT, field);
}

/**
 * Everything the host has seen, numbered in order, and how far it has read in each source. Entries and bookmarks are
 * stored together, before any reader is told of them, so after a crash the rest is read again, and nothing is lost or
 * repeated. Facts are stored at once. Readers bring their own number and change nothing.
 */
export class Journal {
  /** Numbers from a journal with another id mean nothing here. */
  readonly id: string;
  readonly #db: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();
  readonly #packs = new Packs((sql, ...values) => this.#rows(sql, ...values));
  /** The agents whose facts the transaction under way has changed. Their entries are stored with it. */
  readonly #touched = new Set<string>();
  #head = 0;

  /** Throws "database is locked" while another host has the file. */
  constructor(path: string) {
    this.#db = new DatabaseSync(path);
    this.#db.exec('PRAGMA locking_mode = EXCLUSIVE');
    if (this.#rows<{ page_size: number }>('PRAGMA page_size')[0]?.page_size !== PAGE_BYTES) {
      this.#db.exec(`PRAGMA journal_mode = DELETE; PRAGMA page_size = ${PAGE_BYTES}; VACUUM`);
    }
    this.#db.exec(`
      PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 100;
      PRAGMA temp_store = MEMORY;
      CREATE TABLE IF NOT EXISTS facts (agent TEXT, key TEXT, json TEXT, PRIMARY KEY (key, agent)) WITHOUT ROWID;
      ${PACKED_TABLES}`);
    this.atomically(() => this.#packs.load());
    this.#head = this.recall<number>('head') ?? 0;
    for (const { agent, field } of this.#rows<Entry & { agent: string }>('SELECT DISTINCT agent, field FROM entries')) {
      this.#trim(agent, field);
    }
    this.id = this.recall<string>('journal') ?? randomUUID();
    this.keep('journal', this.id);
  }

  /** The number of the newest entry. */
  get head(): number {
    return this.#head;
  }

  /** A bookmark or a fact. */
  recall<Value>(key: string, agent = ''): Value | undefined {
    const from = (table: string): { json: string } | undefined =>
      this.#rows<{ json: string }>(`SELECT json FROM ${table} WHERE key = ? AND agent = ?`, key, agent)[0];
    const row = from('bookmarks') ?? from('facts');
    return row && (JSON.parse(row.json) as Value);
  }

  /** The fact for every agent that has it. */
  recallAll<Value>(key: string): Value[] {
    const rows = this.#rows<{ json: string }>('SELECT json FROM facts WHERE key = ?', key);
    return rows.map((row) => JSON.parse(row.json) as Value);
  }

  keep(key: string, value: NonNullable<unknown>, agent = ''): void {
    const sql = 'SELECT 1 FROM facts WHERE key = ? AND agent = ? AND json = ?';
    if (this.#rows(sql, key, agent, JSON.stringify(value)).length > 0) return;
    this.atomically(() => {
      this.#putFact(agent, key, value);
      this.#touched.add(agent);
    });
  }

  /** Like `keep`, for what changes with each read of a source that can be read again. */
  bookmark(key: string, value: NonNullable<unknown>, agent: string): void {
    const sql = `INSERT INTO bookmarks VALUES (?, ?, ?, NULL)
      ON CONFLICT DO UPDATE SET json = excluded.json, pack = NULL WHERE json != excluded.json`;
    this.#rows(sql, agent, key, JSON.stringify(value));
  }

  append<Field extends ListField>(agent: string, field: Field, values: NonNullable<Observation[Field]>): void {
    if (values.length === 0) return;
    this.#add(agent, field, values.slice(-KEPT[field]));
  }

  /** An absent value leaves the last in place. */
  setLatest<Field extends LatestField>(agent: string, field: Field, value: Observation[Field]): void {
    if (value === undefined || JSON.stringify(value) === JSON.stringify(this.last(agent, field, 1)[0])) return;
    this.#add(agent, field, [value]);
  }

  drop(agent: string, field: LatestField): void {
    this.#delete(agent, 'field = ?', field);
  }

  /** The newest `count` values past `afterSeq`, oldest first. */
  last<Value>(agent: string, field: Entry['field'], count: number, afterSeq = 0): Value[] {
    const sql = 'SELECT json FROM entries WHERE agent = ? AND field = ? AND seq > ? ORDER BY seq DESC LIMIT ?';
    const rows = this.#rows<{ json: string }>(sql, agent, field, afterSeq, count);
    return rows.reverse().map((row) => JSON.parse(row.json) as Value);
  }

  since(agent: string, seq: number): Entry[] {
    return this.#rows('SELECT seq, field, json FROM entries WHERE agent = ? AND seq > ? ORDER BY seq', agent, seq);
  }

  /** Drops what describes one process only, so that its successor is not judged by it. */
  endRun(agent: string): void {
    this.#delete(agent, "field NOT IN ('newLogLines', 'messages', 'notes', 'spent')");
  }

  forget(agent: string): void {
    this.atomically(() => {
      for (const table of ['entries', 'bookmarks', 'packs', 'facts'])
        this.#rows(`DELETE FROM ${table} WHERE agent = ?`, agent);
    });
  }

  /** Stores every entry and bookmark. */
  save(): void {
    this.atomically(() => this.#touched.add(''));
  }

  atomically(work: () => void): void {
    const isOutermost = !this.#db.isTransaction;
    this.#rows('SAVEPOINT work');
    try {
      work();
      if (isOutermost) this.#saveTouched();
    } catch (error) {
      if (this.#db.isTransaction) this.#db.exec('ROLLBACK TO work; RELEASE work');
      throw error;
    }
    this.#rows('RELEASE work');
  }

  close(): void {
    this.save();
    this.#db.close();
  }

  /** A fact of nobody's, such as a lock file's, may go with anybody's entries. */
  #saveTouched(): void {
    if (this.#touched.size === 0) return;
    if (this.#touched.has('')) this.#packs.saveAll();
    else for (const agent of this.#touched) this.#packs.save(agent);
    this.#putFact('', 'head', this.#head);
    this.#touched.clear();
  }

  #putFact(agent: string, key: string, value: unknown): void {
    const sql = `INSERT INTO facts VALUES (?, ?, ?)
      ON CONFLICT DO UPDATE SET json = excluded.json WHERE json != excluded.json`;
    this.#rows(sql, agent, key, JSON.stringify(value));
  }

  #add(agent: string, field: Entry['field'], values: unknown[]): void {
    this.atomically(() => {
      const sql = 'INSERT INTO entries VALUES (?, ?, ?, ?, NULL)';
      for (const value of values) this.#rows(sql, ++this.#head, agent, field, JSON.stringify(value));
      this.#trim(agent, field);
    });
  }

  #trim(agent: string, field: Entry['field']): void {
    // Not `?1`: Node 22.19 takes a numbered parameter for a named one, and cannot bind it.
    const sql = `DELETE FROM entries WHERE seq IN
      (SELECT seq FROM entries WHERE agent = ? AND field = ? ORDER BY seq DESC LIMIT -1 OFFSET ?)`;
    this.#rows(sql, agent, field, isListField(field) ? KEPT[field] : 1);
  }

  #delete(agent: string, condition: string, ...values: string[]): void {
    this.atomically(() => {
      const sql = `DELETE FROM entries WHERE agent = ? AND ${condition} RETURNING 1`;
      if (this.#rows(sql, agent, ...values).length === 0) return;
      this.#packs.saveAfresh(agent);
      this.#touched.add(agent);
    });
  }

  #rows<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement.all(...values) as Row[];
  }
}
