import type { Push } from '../../src/engine/pushes.ts';
import type { Database } from './database.ts';

export interface LoggedPush {
  at: number;
  name: string;
  push: Push;
}

/** Rows past this many are deleted once a round has left them unused. */
const SPARE_ROWS = 500;

/**
 * The pushes since the last tick. Deleting a row is billed as writing one, so each round writes over the rows of the
 * last, and a row counts only while it bears the present round's number.
 */
export class PushLog {
  readonly #db: Database;
  #length = 0;

  constructor(db: Database) {
    this.#db = db;
  }

  /** It must be called before the others. */
  read(round: number | undefined): LoggedPush[] {
    const query = "SELECT seq, body FROM pushes WHERE json_extract(body, '$.round') IS ? ORDER BY seq";
    const rows = this.#db.run<{ seq: number; body: string }>(query, round ?? null);
    this.#length = rows.at(-1)?.seq ?? 0;
    return rows.map(({ body }) => JSON.parse(body) as LoggedPush);
  }

  add(round: number | undefined, entry: LoggedPush): void {
    const query = 'INSERT INTO pushes VALUES (?, ?) ON CONFLICT DO UPDATE SET body = excluded.body';
    this.#db.run(query, ++this.#length, JSON.stringify({ round, ...entry }));
  }

  /** The round that follows. Without pushes in this one, rows of the one before need no longer be kept. */
  endRound(round: number | undefined): number {
    this.#db.run('DELETE FROM pushes WHERE seq > ?', this.#length === 0 ? 0 : this.#length + SPARE_ROWS);
    this.#length = 0;
    return (round ?? 0) + 1;
  }
}
