import type { Spending } from '../src/domain/allowance.ts';
import { DAY, MINUTE, startOf } from '../src/domain/duration.ts';
import type { Database } from './storage/database.ts';

/** On average, with its indexes and its deletion once it is old. The true count comes after the object may have slept. */
const D1_ROWS_A_RECORD = 4;
/** The document that holds the sums, and the next alarm. */
const ROWS_TO_COME = 2;

/** Counts what this object uses of the account's daily allowances. The sums are stored by ticks, so they cost nothing. */
export class Meter {
  readonly #db: Database;
  #rowsCounted = 0;
  #requests = 0;
  #records = 0;

  constructor(db: Database) {
    this.#db = db;
  }

  countRequest(): void {
    this.#requests++;
  }

  countHistory(records: number): void {
    this.#records += records;
  }

  /** A push that was logged before an eviction took its count away. */
  countLoggedPush(): void {
    this.#requests++;
    this.#rowsCounted--;
  }

  /** The day's sums with this tick's added. */
  settle(before: Spending | undefined, now: number): Spending {
    const isToday = before !== undefined && before.since >= startOf(DAY, now);
    const sums = isToday ? before : { since: now, until: now, objectRows: 0, objectRequests: 0, d1Rows: 0 };
    const cronCalls = Math.floor(now / MINUTE) - Math.floor(sums.until / MINUTE);
    const spending = {
      since: sums.since,
      until: now,
      objectRows: sums.objectRows + this.#db.rowsWritten - this.#rowsCounted + ROWS_TO_COME,
      objectRequests: sums.objectRequests + this.#requests + cronCalls + 1,
      d1Rows: sums.d1Rows + this.#records * D1_ROWS_A_RECORD,
    };
    // The document's row has been counted ahead.
    this.#rowsCounted = this.#db.rowsWritten + 1;
    this.#requests = 0;
    this.#records = 0;
    return spending;
  }
}
