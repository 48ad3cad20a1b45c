import type { HistoryRecord } from '../../src/domain/history.ts';
import type { Database } from './database.ts';

const MAX_BATCH_RECORDS = 200;
const MAX_BATCH_CHARS = 250_000;

/** Rows on their way to D1, in order, kept here for as long as D1 is down. */
export class HistoryQueue {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add(records: HistoryRecord[]): void {
    let batch: string[] = [];
    let size = 0;
    const store = (): void => {
      if (batch.length > 0) this.#db.run('INSERT INTO history (records) VALUES (?)', `[${batch.join(',')}]`);
      batch = [];
      size = 0;
    };
    for (const record of records) {
      const json = JSON.stringify(record);
      if (batch.length >= MAX_BATCH_RECORDS || size + json.length > MAX_BATCH_CHARS) store();
      batch.push(json);
      size += json.length;
    }
    store();
  }

  /** The oldest records, as many as make one write, and the mark by which to remove them. */
  peek(): { upTo: number; records: HistoryRecord[] } | undefined {
    const [mark] = this.#db.run<{ seq: number | null }>(
      `SELECT max(seq) AS seq FROM (
         SELECT seq, sum(size) OVER (ORDER BY seq) - size AS before
         FROM (SELECT seq, length(records) AS size FROM history ORDER BY seq LIMIT 50)
       ) WHERE before < ?`,
      MAX_BATCH_CHARS,
    );
    const upTo = mark?.seq ?? undefined;
    if (upTo === undefined) return undefined;
    const rows = this.#db.run<{ records: string }>('SELECT records FROM history WHERE seq <= ? ORDER BY seq', upTo);
    return { upTo, records: rows.flatMap(({ records }) => JSON.parse(records) as HistoryRecord[]) };
  }

  remove(upTo: number): void {
    this.#db.run('DELETE FROM history WHERE seq <= ?', upTo);
  }

  get isEmpty(): boolean {
    return this.#db.run('SELECT 1 FROM history LIMIT 1').length === 0;
  }

  get size(): number {
    return this.#db.run<{ count: number }>('SELECT count(*) AS count FROM history')[0]?.count ?? 0;
  }
}
