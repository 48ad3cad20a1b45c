import { MINUTE } from '../../src/domain/duration.ts';
import { type MeteredTracker, startMeteredTracker } from './meter/runtime.ts';
import { fullMemory } from './simulation/memories.ts';
import type { SimulatedRelay } from './simulation/relay.ts';
import { startOutside, type Traffic } from './simulation/server.ts';

export interface Setup {
  relays: SimulatedRelay[];
  /** Added to the tracker's configuration. */
  settings?: object;
  /** How long a relay takes over each answer. */
  relayDelayMs?: number;
  /** Start with nothing known of the agents, which is quicker to set up. */
  unseeded?: boolean;
  /** Cron runs once, to start the relays, and not each minute. */
  withoutCron?: boolean;
}

/** Runs `measure` while the real Worker watches simulated relays, with a model and a webhook configured. */
export async function watch<Result>(
  { relays, settings, relayDelayMs = 0, unseeded, withoutCron }: Setup,
  measure: (tracker: MeteredTracker, traffic: Traffic) => Promise<Result>,
): Promise<Result> {
  const outside = await startOutside(relays, relayDelayMs);
  let tracker: MeteredTracker | undefined;
  let cron: NodeJS.Timeout | undefined;
  try {
    tracker = await startMeteredTracker({
      relayServers: relays.map(({ id }) => ({ id, type: 'monitoring', url: `${outside.url}/${id}` })),
      alerting: { channel: 'webhook', webhookUrl: `${outside.url}/alerts` },
      llm: { apiKey: 'simulated', baseUrl: `${outside.url}/model`, dailyBudget: 1_000_000 },
      ...settings,
    });
    for (const { id, agents } of unseeded ? [] : relays) {
      await tracker.seed(
        id,
        agents.map(({ name }, index) => [name, fullMemory(index)]),
      );
    }
    const { runCron, complaints } = tracker;
    await runCron();
    if (!withoutCron)
      cron = setInterval(() => runCron().catch((error: Error) => complaints.push(error.message)), MINUTE);
    return await measure(tracker, outside.traffic);
  } finally {
    clearInterval(cron);
    await tracker?.stop();
    outside.close();
  }
}
