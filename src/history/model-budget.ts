import { DAY } from '../domain/duration.ts';

/** Takes one call from the UTC day's budget, if any is left. One statement, so relays cannot overspend it together. */
export async function reserveModelCall(db: D1Database, now: number, dailyBudget: number): Promise<boolean> {
  const taken = await db
    .prepare(
      `INSERT INTO model_budget (day, calls) SELECT ?1, 1 WHERE ?2 > 0
       ON CONFLICT (day) DO UPDATE SET calls = calls + 1 WHERE calls < ?2 RETURNING calls`,
    )
    .bind(now - (now % DAY), dailyBudget)
    .first();
  return taken !== null;
}
