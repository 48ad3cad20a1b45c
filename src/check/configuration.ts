import { escalationGap } from '../conditions/ladder.ts';
import type { Config } from '../config/schema.ts';
import { thresholdsFor } from '../config/thresholds.ts';
import { formatDuration } from '../domain/duration.ts';
import type { Fetcher } from '../fetching.ts';
import { type Check, type CheckReport, passed, reportOf, warning } from './report.ts';
import { type Secrets, tryChannels, tryModel, tryRelay } from './services.ts';

export const NO_RELAYS = warning('relays', 'there are none: list them in "relayServers", or add them through the API');

/** Says what the top-level thresholds come to, since the time of an alert or a restart follows from several. */
export function describeLadder(config: Config): Check {
  const thresholds = thresholdsFor(config);
  const { mode, idleThreshold, responseTimeout, autoRestart } = thresholds;
  const alerted = `a person is alerted at ${formatDuration(idleThreshold + escalationGap(thresholds))}`;
  if (mode === 'observe') return passed('configuration', `observe mode: an idle agent is not touched, and ${alerted}`);
  const restart = autoRestart
    ? `it is restarted at ${formatDuration(idleThreshold + responseTimeout)}`
    : 'autoRestart is off';
  return passed(
    'configuration',
    `an idle agent is reminded at ${formatDuration(idleThreshold)}, ${alerted}, and ${restart}`,
  );
}

/** Tries each relay, channel and model of a valid configuration, from wherever this runs. */
export async function checkConfiguration(config: Config, fetcher: Fetcher, secrets: Secrets): Promise<CheckReport> {
  const ids = config.relayServers.map((relay) => relay.id);
  const [relays, channels, model] = await Promise.all([
    Promise.all(config.relayServers.map((relay) => tryRelay(config, relay, fetcher))),
    tryChannels(config, ids, fetcher, secrets),
    tryModel(config, fetcher),
  ]);
  return reportOf([describeLadder(config), ...(relays.length > 0 ? relays : [NO_RELAYS]), ...channels, model]);
}
