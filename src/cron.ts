import { loadConfig } from './config/load.ts';
import { within } from './deadline.ts';
import { errorMessage } from './domain/text.ts';
import type { Env } from './env.ts';
import { keepHistory } from './history/upkeep.ts';
import { log } from './log.ts';
import { sendDailyReports } from './operations/daily-report.ts';
import { monitorOf } from './operations/monitor.ts';
import { relayEntries } from './operations/relays.ts';

const WAKE_TIMEOUT_MS = 20_000;
const WATCHDOG_TIMEOUT_MS = 10_000;

/** Starts new relays' objects, revives lost alarms, keeps up history, sends the daily report, and says that all is well if it is. */
export async function runCron(env: Env, now: number): Promise<void> {
  const config = loadConfig(env);
  const { watchdogUrl, relayServers } = config;
  const wake = (id: string): Promise<boolean | undefined> =>
    reported(
      'wake_failed',
      { relay: id },
      within(WAKE_TIMEOUT_MS, "The relay's object", monitorOf(env, id).wake()),
    ).then((woken) => woken?.ticking);
  // The file's relays do not wait for the database that lists the others.
  const woken = new Map(relayServers.map(({ id }) => [id, wake(id)]));
  const { entries, warnings } = await relayEntries(env);
  for (const { id, relay } of entries) if (relay && !woken.has(id)) woken.set(id, wake(id));
  // A relay that cannot be listed or read may be going unwatched.
  const problems = [...warnings, ...entries.flatMap(({ id, error }) => (error ? `${id}: ${error}` : []))];
  if (problems.length > 0) log('relays_unreadable', { error: problems.join(' ') }, 'error');
  const healthy = (await Promise.all(woken.values())).every(Boolean) && problems.length === 0;
  await Promise.all([
    reported('upkeep_failed', {}, within(WAKE_TIMEOUT_MS, 'The database', keepHistory(env.DB, config, now))),
    reported(
      'daily_report_failed',
      {},
      sendDailyReports(env, config, now, (url, init) => fetch(url, init)),
    ),
    watchdogUrl && healthy && reported('watchdog_failed', {}, ping(watchdogUrl)),
  ]);
}

async function ping(url: string): Promise<void> {
  const response = await fetch(url, { signal: AbortSignal.timeout(WATCHDOG_TIMEOUT_MS) });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`it answered ${response.status}`);
}

/** One failure is logged, and does not stop the rest. */
async function reported<Value>(event: string, fields: object, work: Promise<Value>): Promise<Value | undefined> {
  try {
    return await work;
  } catch (error) {
    log(event, { ...fields, error: errorMessage(error) }, 'error');
    return undefined;
  }
}
