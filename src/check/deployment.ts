import { ConfigError } from '../config/error.ts';
import { loadConfig } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { errorMessage } from '../domain/text.ts';
import type { Env } from '../env.ts';
import type { Fetcher } from '../fetching.ts';
import { enabledChannels } from '../notify/index.ts';
import { fleetStatus } from '../operations/live.ts';
import { describeLadder, NO_RELAYS } from './configuration.ts';
import { judgeDeliveries, judgeRelay } from './live.ts';
import { checkPlan, refusalsForCaps } from './plan.ts';
import { type Check, type CheckReport, failed, passed, reportOf, warning } from './report.ts';
import { tryChannels, tryModel } from './services.ts';

/** The last file in migrations/. */
export const LATEST_MIGRATION = '0003_sign_in.sql';
const SHORTEST_SAFE_TOKEN = 20;

async function checkDatabase(db: D1Database): Promise<Check> {
  const unmigrated = failed('database', 'not migrated: run "npx wrangler d1 migrations apply DB --remote"');
  try {
    const applied = await db.prepare('SELECT 1 FROM d1_migrations WHERE name = ?').bind(LATEST_MIGRATION).first();
    return applied ? passed('database', 'migrated') : unmigrated;
  } catch (error) {
    return /no such table/.test(errorMessage(error)) ? unmigrated : failed('database', errorMessage(error));
  }
}

function checkToken(env: Env): Check {
  return (env.TRACKER_TOKEN?.trim().length ?? 0) < SHORTEST_SAFE_TOKEN
    ? warning('token', 'TRACKER_TOKEN is short enough to guess: make one with "openssl rand -hex 24"')
    : passed('token', 'TRACKER_TOKEN is set');
}

function missingBindings(env: Env, config: Config): Check[] {
  const channels = enabledChannels(config);
  const checks = channels
    .filter(({ channel }) => channel === 'email' && !env.EMAIL)
    .map(({ name }) =>
      failed(`channel ${name}`, 'there is no EMAIL binding: deploy with [[send_email]] in wrangler.toml'),
    );
  const usesSlack = config.slackUsers.length > 0 || channels.some(({ channel }) => channel === 'slack');
  if (usesSlack && !env.SLACK_SIGNING_SECRET) {
    checks.push(warning('slack', 'SLACK_SIGNING_SECRET is not set, so commands and buttons are refused'));
  }
  return checks;
}

async function checkConfigured(env: Env, fetcher: Fetcher): Promise<Check[]> {
  const config = loadConfig(env);
  const { relays } = await fleetStatus(env);
  const ids = relays.map((relay) => relay.id);
  const now = Date.now();
  const [channels, model] = await Promise.all([tryChannels(config, ids, fetcher, env), tryModel(config, fetcher)]);
  const limits = [...(await refusalsForCaps(env, relays)), ...(await checkPlan(env, relays, now))];
  const isCapSpent = limits.some(({ status }) => status === 'failed');
  return [
    describeLadder(config),
    ...limits,
    ...(relays.length > 0 ? relays.map((relay) => judgeRelay(relay, now, isCapSpent)) : [NO_RELAYS]),
    ...channels,
    ...judgeDeliveries(relays, now),
    ...missingBindings(env, config),
    model,
  ];
}

/** What a running tracker still lacks, as seen from inside it. A bad configuration is a result, not an error. */
export async function checkDeployment(env: Env, fetcher: Fetcher): Promise<CheckReport> {
  const configured = await checkConfigured(env, fetcher).catch((error: unknown) => {
    if (!(error instanceof ConfigError)) throw error;
    return error.message.split('\n').map((problem) => failed('configuration', problem));
  });
  return reportOf([checkToken(env), await checkDatabase(env.DB), ...configured]);
}
