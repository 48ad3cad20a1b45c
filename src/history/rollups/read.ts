import { DAY, HOUR } from '../../domain/duration.ts';
import { errorMessage } from '../../domain/text.ts';
import { log } from '../../log.ts';
import { tallyRecords } from './records.ts';
import { hoursAround, type Stretch, sliced, wholeUnits, without } from './stretches.ts';
import { addTo, blank, newTally, type Part, type Tally } from './tally.ts';
import { FLEET, rollUp } from './write.ts';

/** Enough for a change made a moment ago, such as a false alarm being marked. */
const PIECES_BEFORE_READING = 2;
/** While a gap is long, its records are read in about this many queries: an invocation on the Free plan has 50. */
const MAX_SLICES = 20;

/** The sums of a window: from rollups where they stand, and from the records for the rest. */
export class WindowSums {
  readonly #db: D1Database;
  readonly #relay: string | undefined;
  readonly #rolled: Stretch[];
  readonly #unrolled: Map<string, Tally>;

  private constructor(db: D1Database, relay: string | undefined, rolled: Stretch[], unrolled: Map<string, Tally>) {
    this.#db = db;
    this.#relay = relay;
    this.#rolled = rolled;
    this.#unrolled = unrolled;
  }

  /** `withWork`: the report's parts will be asked for. */
  static async of(
    db: D1Database,
    query: Stretch & { relay?: string },
    now: number,
    withWork: boolean,
  ): Promise<WindowSums> {
    // The answer is the same without it, as when the day's writes are spent.
    await rollUp(db, now, PIECES_BEFORE_READING).catch((error: unknown) => {
      log('rollup_failed', { error: errorMessage(error) }, 'warn');
    });
    const { relay } = query;
    const window = { since: query.since, until: Math.min(query.until, now) };
    const { results: gaps } = await db
      .prepare(
        `SELECT since, until FROM rollup_gaps WHERE ?1 IS NULL OR relay IS NULL OR relay = ?1
         UNION ALL SELECT min(until, ?2), ?3 FROM rollup_state`,
      )
      .bind(relay ?? null, now, window.until)
      .all<Stretch>();
    const rolled = without(window, gaps.map(hoursAround)).flatMap((stretch) => wholeUnits(stretch, HOUR));

    const rest = without(window, rolled);
    const slice = Math.max(DAY, Math.ceil(rest.reduce((ms, { since, until }) => ms + until - since, 0) / MAX_SLICES));
    const unrolled = new Map<string, Tally>();
    for (const stretch of rest.flatMap((each) => sliced(each, slice))) {
      for (const hour of await tallyRecords(db, stretch, relay, withWork)) {
        unrolled.set(hour.relay, addTo(unrolled.get(hour.relay) ?? newTally(), hour.tally));
      }
    }
    return new WindowSums(db, relay, rolled, unrolled);
  }

  /** One part for each relay that has anything, or for each of `relays`. */
  async byRelay<Name extends Exclude<Part, 'quarters'>>(
    part: Name,
    relays = this.#relay === undefined ? undefined : [this.#relay],
  ): Promise<Map<string, Tally[Name]>> {
    const days = this.#rolled.flatMap((stretch) => wholeUnits(stretch, DAY));
    const hours = this.#rolled.flatMap((stretch) => without(stretch, days));
    const sums = new Map<string, Tally[Name]>();
    const add = (relay: string, more: Tally[Name]): unknown =>
      sums.set(relay, addTo(sums.get(relay) ?? blank<Tally[Name]>(), more));
    for (const { relay, json } of await this.#read(part, { [DAY]: days, [HOUR]: hours }, relays)) {
      if (relay !== FLEET) add(relay, JSON.parse(json));
    }
    for (const [relay, tally] of this.#unrolled) if (relays?.includes(relay) ?? true) add(relay, tally[part]);
    return sums;
  }

  async quarters(): Promise<Tally['quarters']> {
    const sums = blank<Tally['quarters']>();
    for (const { json } of await this.#read('quarters', { [HOUR]: this.#rolled }, [this.#relay ?? FLEET])) {
      addTo(sums, JSON.parse(json));
    }
    for (const { quarters } of this.#unrolled.values()) addTo(sums, quarters);
    return sums;
  }

  async #read(
    part: Part,
    bySize: Record<number, Stretch[]>,
    relays: string[] | undefined,
  ): Promise<{ relay: string; json: string }[]> {
    // Starts are listed, not given as a range, so that one relay's rows are found without reading the others'.
    const statement = this.#db.prepare(
      `SELECT relay, ${part} AS json FROM rollups WHERE size = ?1 AND start IN (SELECT value FROM json_each(?2))
       AND ${relays ? 'relay IN (SELECT value FROM json_each(?3))' : '?3 IS NULL'}`,
    );
    const results = await this.#db.batch<{ relay: string; json: string }>(
      Object.entries(bySize).map(([size, stretches]) => {
        const starts = stretches.flatMap((stretch) => sliced(stretch, Number(size))).map(({ since }) => since);
        return statement.bind(Number(size), JSON.stringify(starts), relays ? JSON.stringify(relays) : null);
      }),
    );
    return results.flatMap((result) => result.results);
  }
}
