import { DAY, HOUR, MINUTE, startOf } from '../../domain/duration.ts';
import { errorMessage } from '../../domain/text.ts';
import { type HourTally, tallyRecords } from './records.ts';
import { hoursAround, type Stretch, without } from './stretches.ts';
import { addTo, newTally, PARTS, type Part, type Tally } from './tally.ts';

/** The relay under which the whole fleet's quarters are kept. */
export const FLEET = '';
/** Most of an hour's incidents have ended by then, so it is summed once. */
const SETTLING = 10 * MINUTE;
/** The most that is summed at a time, to bound memory. It divides a day. */
const PIECE = 6 * HOUR;
const RELAYS_AT_A_TIME = 20;
const MAX_GAPS_READ = 200;

type Gap = Stretch & { id: number; relay: string | null };
type StoredRow = Record<Part, string> & { start: number; relay: string };

/** Fills up to `pieces` of the gaps, the newest first. Returns whether none is left. */
export async function rollUp(db: D1Database, now: number, pieces: number): Promise<boolean> {
  const until = startOf(HOUR, now - SETTLING);
  for (let left = pieces; ; left--) {
    const [, , state, gaps] = await db.batch([
      db
        .prepare('INSERT INTO rollup_gaps (since, until) SELECT until, ?1 FROM rollup_state WHERE until < ?1')
        .bind(until),
      db.prepare('UPDATE rollup_state SET until = ?1 WHERE until < ?1').bind(until),
      db.prepare('SELECT until, version FROM rollup_state'),
      db.prepare(`SELECT * FROM rollup_gaps ORDER BY id DESC LIMIT ${MAX_GAPS_READ}`),
    ]);
    if (!gaps?.results.length) return true;
    if (left === 0) return false;
    try {
      await fillPiece(db, state?.results[0] as { until: number; version: number }, gaps.results as Gap[]);
    } catch (error) {
      // Another caller got there first, and is carrying on.
      if (errorMessage(error).includes('rollup_state.version')) return false;
      throw error;
    }
  }
}

/** The gaps were read before the records are, so a change that lands meanwhile leaves a gap of its own. */
async function fillPiece(db: D1Database, state: { until: number; version: number }, gaps: Gap[]): Promise<void> {
  const [newest] = gaps as [Gap];
  const { since, until } = hoursAround(newest);
  const piece = { since: Math.max(since, startOf(PIECE, until - 1)), until };
  const touched = gaps.filter((gap) => gap.since < piece.until && gap.until > piece.since);
  // Changes on several relays are cheaper to sum together.
  const relay = touched.every((gap) => gap.relay === newest.relay) ? newest.relay : null;

  const hours = await tallyRecords(db, piece, relay ?? undefined, true);
  const fleet = await fleetHours(db, piece, relay, hours);
  const day = { since: startOf(DAY, piece.since), until: startOf(DAY, piece.since) + DAY };
  const remains = touched.flatMap((gap) => without(gap, [piece]).map((rest) => ({ ...rest, relay: gap.relay })));
  // A day with a gap is not read, and is summed when that gap is filled.
  const isDayDue =
    day.until <= state.until &&
    !remains.some((gap) => gap.relay === relay && gap.since < day.until && gap.until > day.since);
  const days = isDayDue ? replace(db, DAY, day, relay, await daySums(db, day, piece, relay, hours)) : [];

  await db.batch([
    db.prepare('UPDATE rollup_state SET version = iif(version = ?, version + 1, NULL)').bind(state.version),
    ...replace(db, HOUR, piece, relay, [...hours, ...fleet]),
    ...days,
    db
      .prepare('DELETE FROM rollup_gaps WHERE id IN (SELECT value FROM json_each(?))')
      .bind(JSON.stringify(touched.map(({ id }) => id))),
    db
      .prepare(
        `INSERT INTO rollup_gaps (relay, since, until)
         SELECT DISTINCT value ->> 'relay', value ->> 'since', value ->> 'until' FROM json_each(?)`,
      )
      .bind(JSON.stringify(remains)),
  ]);
}

async function fleetHours(
  db: D1Database,
  piece: Stretch,
  relay: string | null,
  fresh: HourTally[],
): Promise<HourTally[]> {
  const sums = new Map<number, Tally>();
  const add = (start: number, quarters: Tally['quarters']): unknown =>
    sums.set(start, addTo(sums.get(start) ?? newTally(), { quarters }));
  for (const { start, tally } of fresh) add(start, tally.quarters);
  if (relay !== null) {
    const { results } = await db
      .prepare(
        'SELECT start, quarters FROM rollups WHERE size = ? AND start >= ? AND start < ? AND relay NOT IN (?, ?)',
      )
      .bind(HOUR, piece.since, piece.until, relay, FLEET)
      .all<StoredRow>();
    for (const { start, quarters } of results) add(start, JSON.parse(quarters));
  }
  return [...sums].map(([start, tally]) => ({ relay: FLEET, start, tally }));
}

/** A day is the piece's fresh hours and the stored ones around it. */
async function daySums(
  db: D1Database,
  day: Stretch,
  piece: Stretch,
  relay: string | null,
  fresh: HourTally[],
): Promise<HourTally[]> {
  const sums = new Map<string, Tally>();
  const add = (id: string, { figures, projects, agents }: Partial<Tally>): unknown =>
    sums.set(id, addTo(sums.get(id) ?? newTally(), { figures, projects, agents }));
  for (const hour of fresh) add(hour.relay, hour.tally);
  const around = `FROM rollups WHERE size = ${HOUR} AND start >= ?1 AND start < ?2 AND (start < ?3 OR start >= ?4)`;
  const bounds = [day.since, day.until, piece.since, piece.until];
  const listed = db.prepare(`SELECT DISTINCT relay ${around} AND relay <> ?5`).bind(...bounds, FLEET);
  const relays = relay === null ? (await listed.all<StoredRow>()).results.map((row) => row.relay) : [relay];
  for (let first = 0; first < relays.length; first += RELAYS_AT_A_TIME) {
    const { results } = await db
      .prepare(`SELECT relay, figures, projects, agents ${around} AND relay IN (SELECT value FROM json_each(?5))`)
      .bind(...bounds, JSON.stringify(relays.slice(first, first + RELAYS_AT_A_TIME)))
      .all<StoredRow>();
    for (const { relay: id, figures, projects, agents } of results) {
      add(id, { figures: JSON.parse(figures), projects: JSON.parse(projects), agents: JSON.parse(agents) });
    }
  }
  return [...sums].map(([id, tally]) => ({ relay: id, start: day.since, tally }));
}

/** Makes these the stretch's rows. One that has not changed costs no write. */
function replace(
  db: D1Database,
  size: number,
  stretch: Stretch,
  relay: string | null,
  rows: HourTally[],
): D1PreparedStatement[] {
  const parts = PARTS.join(', ');
  const excluded = PARTS.map((part) => `excluded.${part}`).join(', ');
  const upsert = db.prepare(
    `INSERT INTO rollups (size, start, relay, ${parts}) VALUES (?, ?, ?, ?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET (${parts}) = (${excluded}) WHERE (${parts}) <> (${excluded})`,
  );
  const kept = JSON.stringify(rows.map((row) => `${row.relay}/${row.start}`));
  return [
    db
      .prepare(
        `DELETE FROM rollups WHERE size = ?1 AND start >= ?2 AND start < ?3 AND (?4 IS NULL OR relay IN (?4, ?5))
         AND relay || '/' || start NOT IN (SELECT value FROM json_each(?6))`,
      )
      .bind(size, stretch.since, stretch.until, relay, FLEET, kept),
    ...rows.map((row) =>
      upsert.bind(size, row.start, row.relay, ...PARTS.map((part) => JSON.stringify(row.tally[part]))),
    ),
  ];
}
