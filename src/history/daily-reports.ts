import { MINUTE } from '../domain/duration.ts';

const RETRY_GAP = 5 * MINUTE;

/** True if that day's report is now this caller's to send. Unless it is settled, it can be claimed again in a while. */
export async function claimDailyReport(db: D1Database, day: string, channel: string, now: number): Promise<boolean> {
  const claimed = await db
    .prepare(
      `INSERT INTO daily_reports (day, channel, retry_at) VALUES (?1, ?2, ?3 + ${RETRY_GAP})
       ON CONFLICT DO UPDATE SET retry_at = excluded.retry_at WHERE retry_at <= ?3 RETURNING 1`,
    )
    .bind(day, channel, now)
    .first();
  return claimed !== null;
}

export async function settleDailyReport(db: D1Database, day: string, channel: string): Promise<void> {
  await db.prepare('UPDATE daily_reports SET retry_at = NULL WHERE day = ? AND channel = ?').bind(day, channel).run();
}
