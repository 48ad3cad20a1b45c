import { randomUUID } from 'node:crypto';
import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite';
import type { Observation } from '../../src/domain/observation.ts';

/** How many of each are kept for one agent. A tracker that stays away for longer misses the oldest. */
const KEPT = { newLogLines: 5000, events: 2000, messages: 200, heartbeats: 20, notes: 50 } as const;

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
 * Everything the host has seen, numbered in order, and how far it has read in each source. The two are written in one
 * transaction, so a crash neither loses nor repeats anything. Readers bring their own number and change nothing.
 */
export class Journal {
  /** Numbers from a journal with another id mean nothing here. */
  readonly id: string;
  readonly #db: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  /** Throws "database is locked" while another host has the file. */
  constructor(path: string) {
    this.#db = new DatabaseSync(path);
    this.#db.exec(`
      PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
      CREATE TABLE IF NOT EXISTS facts (agent TEXT, key TEXT, json TEXT, PRIMARY KEY (key, agent)) WITHOUT ROWID;
      CREATE TABLE IF NOT EXISTS entries (seq INTEGER PRIMARY KEY AUTOINCREMENT, agent TEXT, field TEXT, json TEXT);
      CREATE INDEX IF NOT EXISTS by_agent ON entries (agent, seq);
      CREATE INDEX IF NOT EXISTS by_field ON entries (agent, field, seq);`);
    this.id = this.recall<string>('journal') ?? randomUUID();
    this.keep('journal', this.id);
  }

  /** The number of the newest entry. */
  get head(): number {
    return this.#rows<{ seq: number }>("SELECT seq FROM sqlite_sequence WHERE name = 'entries'")[0]?.seq ?? 0;
  }

  recall<Value>(key: string, agent = ''): Value | undefined {
    const [row] = this.#rows<{ json: string }>('SELECT json FROM facts WHERE key = ? AND agent = ?', key, agent);
    return row && (JSON.parse(row.json) as Value);
  }

  /** The fact for every agent that has it. */
  recallAll<Value>(key: string): Value[] {
    const rows = this.#rows<{ json: string }>('SELECT json FROM facts WHERE key = ?', key);
    return rows.map((row) => JSON.parse(row.json) as Value);
  }

  keep(key: string, value: NonNullable<unknown>, agent = ''): void {
    const sql = `INSERT INTO facts VALUES (?, ?, ?)
      ON CONFLICT DO UPDATE SET json = excluded.json WHERE json != excluded.json`;
    this.#rows(sql, agent, key, JSON.stringify(value));
  }

  append<Field extends ListField>(agent: string, field: Field, values: NonNullable<Observation[Field]>): void {
    if (values.length === 0) return;
    this.atomically(() => {
      for (const value of values.slice(-KEPT[field])) this.#insert(agent, field, JSON.stringify(value));
      // Not `?1`: Node 22.19 takes a numbered parameter for a named one, and cannot bind it.
      const sql = `DELETE FROM entries WHERE seq IN
        (SELECT seq FROM entries WHERE agent = ? AND field = ? ORDER BY seq DESC LIMIT -1 OFFSET ?)`;
      this.#rows(sql, agent, field, KEPT[field]);
    });
  }

  /** An absent value leaves the last in place. */
  setLatest<Field extends LatestField>(agent: string, field: Field, value: Observation[Field]): void {
    const json = JSON.stringify(value);
    if (value === undefined || json === JSON.stringify(this.last(agent, field, 1)[0])) return;
    this.atomically(() => {
      this.drop(agent, field);
      this.#insert(agent, field, json);
    });
  }

  drop(agent: string, field: LatestField): void {
    this.#rows('DELETE FROM entries WHERE agent = ? AND field = ?', agent, field);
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
    this.#rows("DELETE FROM entries WHERE agent = ? AND field NOT IN ('newLogLines', 'messages', 'notes')", agent);
  }

  forget(agent: string): void {
    this.#rows('DELETE FROM entries WHERE agent = ?', agent);
    this.#rows('DELETE FROM facts WHERE agent = ?', agent);
  }

  atomically(work: () => void): void {
    this.#db.exec('SAVEPOINT work');
    try {
      work();
    } catch (error) {
      if (this.#db.isTransaction) this.#db.exec('ROLLBACK TO work; RELEASE work');
      throw error;
    }
    this.#db.exec('RELEASE work');
  }

  close(): void {
    this.#db.close();
  }

  #insert(agent: string, field: string, json: string): void {
    this.#rows('INSERT INTO entries (agent, field, json) VALUES (?, ?, ?)', agent, field, json);
  }

  #rows<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement.all(...values) as Row[];
  }
}
