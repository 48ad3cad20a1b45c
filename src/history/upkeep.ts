import type { Config } from '../config/schema.ts';
import { HOUR, MINUTE } from '../domain/duration.ts';
import { pruneHistory, pruneNames } from './retention.ts';
import { rollUp } from './rollups/write.ts';

/** Each takes up to six queries, of the 50 that an invocation has on the Free plan. */
const PIECES_A_RUN = 6;

/** Cron's work on the database, each minute. */
export async function keepHistory(db: D1Database, { retention }: Config, now: number): Promise<void> {
  await pruneHistory(db, now - retention);
  if (now % HOUR < MINUTE) await pruneNames(db);
  await rollUp(db, now, PIECES_A_RUN);
}
