import { loadConfig } from '../config/load.ts';
import { within } from '../deadline.ts';
import { isTickOverdue } from '../domain/clock.ts';
import { SECOND } from '../domain/duration.ts';
import { errorMessage } from '../domain/text.ts';
import type { RelayStatus } from '../domain/views.ts';
import type { Env } from '../env.ts';
import { databaseBytes } from '../history/retention.ts';
import { monitorOf } from '../operations/monitor.ts';
import { isCapError, judgeCaps, judgeDatabaseSize } from './allowances.ts';
import { type Check, failed } from './report.ts';

const SIZE_TIMEOUT = SECOND;
const WAKE_TIMEOUT = 5 * SECOND;

function isStalled({ lastTickAt, pollIntervalMs }: RelayStatus, now: number): boolean {
  return lastTickAt !== undefined && isTickOverdue(lastTickAt, pollIntervalMs, now);
}

/** Other Workers share the account's caps, so ours may be spent whatever we counted. Waking a stalled relay shows it. */
export async function refusalsForCaps(env: Env, relays: RelayStatus[]): Promise<Check[]> {
  const stalled = relays.find((relay) => isStalled(relay, Date.now()));
  const error =
    stalled && (await within(WAKE_TIMEOUT, 'It', monitorOf(env, stalled.id).wake()).then(() => '', errorMessage));
  return error && isCapError(error) ? [failed('plan', `a daily cap is spent until 00:00 UTC: ${error}`)] : [];
}

/** Cloudflare's limits that are near, for `check` and the fleet page. */
export async function checkPlan(env: Env, relays: RelayStatus[], now: number): Promise<Check[]> {
  // On a person's own machine nothing is capped.
  const plan = env.DESKTOP ? 'paid' : loadConfig(env).plan;
  const stalled = relays.some((relay) => isStalled(relay, now));
  const spendings = relays.flatMap(({ spending }) => spending ?? []);
  // A database that is down is reported elsewhere.
  const bytes = await within(SIZE_TIMEOUT, 'The database', databaseBytes(env.DB)).catch(() => 0);
  return [...judgeCaps(spendings, plan, stalled, now), ...judgeDatabaseSize(bytes, plan)];
}
