import type { Config } from '../config/schema.ts';
import { DATABASE_BYTES, ROOM_MADE_AT } from '../domain/allowance.ts';
import { HOUR, MINUTE } from '../domain/duration.ts';
import { makeRoom, pruneHistory, pruneNames } from './retention.ts';
import { rollUp } from './rollups/write.ts';

/** Each takes up to six queries, of the 50 that an invocation has on the Free plan. */
const PIECES_A_RUN = 5;

/** Cron's work on the database, each minute. */
export async function keepHistory(db: D1Database, { retention, plan = 'paid' }: Config, now: number): Promise<void> {
  const bytes = await pruneHistory(db, now - retention);
  if (bytes > ROOM_MADE_AT * DATABASE_BYTES[plan]) await makeRoom(db, now);
  if (now % HOUR < MINUTE) await pruneNames(db);
  await rollUp(db, now, PIECES_A_RUN);
}
