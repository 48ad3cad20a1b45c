import { MINUTE, SECOND } from '../../domain/duration.ts';
import { attempt, stored } from '../../operations/stored.ts';

// D1 holds what all of the Worker's instances must agree on. Each instance's memory stands in while D1 is down.

const MOST_FAILURES = 10;
const FAILURE_WINDOW = 10 * MINUTE;
/** How long a session is taken on trust after it began or was last checked, while D1 cannot say. */
const TRUSTED_FOR = 60 * MINUTE;
const PATIENCE = 2 * SECOND;
const MOST_REMEMBERED = 5000;

interface Failures {
  count: number;
  expiresAt: number;
}

const checks = new Map<string, { ended: boolean; at: number }>();
const failures = new Map<string, Failures>();

function remember<Value>(memory: Map<string, Value>, key: string, value: Value): void {
  memory.delete(key);
  memory.set(key, value);
  if (memory.size > MOST_REMEMBERED) memory.delete(memory.keys().next().value ?? key);
}

/** Undefined while D1 is down. */
async function ask<Value>(work: Promise<Value>): Promise<Value | undefined> {
  return (await attempt(stored(work, PATIENCE))).value;
}

export async function sessionState(
  db: D1Database,
  id: string,
  startedAt: number,
): Promise<'open' | 'ended' | 'unknown'> {
  const last = checks.get(id);
  if (last?.ended) return 'ended';
  const row = await ask(db.prepare('SELECT 1 FROM ended_sessions WHERE id = ?').bind(id).first());
  if (row === undefined) return Date.now() - (last?.at ?? startedAt) < TRUSTED_FOR ? 'open' : 'unknown';
  // It may have been signed out here while D1 was answering.
  const ended = row !== null || checks.get(id)?.ended === true;
  remember(checks, id, { ended, at: Date.now() });
  return ended ? 'ended' : 'open';
}

/** False if D1 did not take it, so that only this instance knows. */
export async function storeEnding(db: D1Database, id: string, expiresAt: number): Promise<boolean> {
  remember(checks, id, { ended: true, at: Date.now() });
  const written = await ask(
    db.batch([
      db.prepare('DELETE FROM ended_sessions WHERE expires_at <= ?').bind(Date.now()),
      db.prepare('INSERT OR IGNORE INTO ended_sessions (id, expires_at) VALUES (?, ?)').bind(id, expiresAt),
    ]),
  );
  return written !== undefined;
}

async function storedFailures(db: D1Database, source: string, failed: boolean, now: number): Promise<Failures | null> {
  const columns = 'count, expires_at AS expiresAt';
  if (!failed) {
    const select = `SELECT ${columns} FROM sign_in_failures WHERE source = ? AND expires_at > ?`;
    return db.prepare(select).bind(source, now).first<Failures>();
  }
  const add = `INSERT INTO sign_in_failures VALUES (?, 1, ?) ON CONFLICT DO UPDATE SET count = count + 1 RETURNING ${columns}`;
  const [, added] = await db.batch<Failures>([
    db.prepare('DELETE FROM sign_in_failures WHERE expires_at <= ?').bind(now),
    db.prepare(add).bind(source, now + FAILURE_WINDOW),
  ]);
  return added?.results[0] ?? null;
}

/** Counts a try if it failed. Gives the time left to wait if `source` had already failed too often, and otherwise 0. */
export async function countTry(db: D1Database, source: string, failed: boolean): Promise<number> {
  const now = Date.now();
  const known = failures.get(source);
  const here = known && known.expiresAt > now ? known : { count: 0, expiresAt: now + FAILURE_WINDOW };
  // Before D1 is asked, so that a stranger cannot run up its bill.
  if (here.count >= MOST_FAILURES) return here.expiresAt - now;
  if (failed) remember(failures, source, { ...here, count: here.count + 1 });
  const everywhere = await ask(storedFailures(db, source, failed, now));
  if (!everywhere || everywhere.count - Number(failed) < MOST_FAILURES) return 0;
  remember(failures, source, everywhere);
  return everywhere.expiresAt - now;
}
