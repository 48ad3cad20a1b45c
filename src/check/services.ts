import type { Config, RelayConfig } from '../config/schema.ts';
import { redact } from '../domain/redact.ts';
import { errorMessage, plural } from '../domain/text.ts';
import type { Env } from '../env.ts';
import type { Fetcher } from '../fetching.ts';
import { checkModel } from '../llm/index.ts';
import { checkChannel, enabledChannels } from '../notify/index.ts';
import { createRelayClient } from '../relays/index.ts';
import { type Check, failed, passed, warning } from './report.ts';

/** Enough to find out a relay's kind and list its agents. */
const RELAY_REQUESTS = 4;

/** What channels need beside their settings. A webhook's default secret is derived from the token. */
export type Secrets = Pick<Env, 'TRACKER_TOKEN' | 'DESKTOP'>;

/** One failure never hides the other results. */
async function attempt(subject: string, probe: () => Promise<{ ok: boolean; detail: string }>): Promise<Check> {
  try {
    const { ok, detail } = await probe();
    return ok ? passed(subject, detail) : failed(subject, detail);
  } catch (error) {
    return failed(subject, redact(errorMessage(error)));
  }
}

/** Polls once. It only reads. */
export async function tryRelay(config: Config, relay: RelayConfig, fetcher: Fetcher): Promise<Check> {
  const subject = `relay ${relay.id}`;
  if (!relay.url) return passed(subject, 'not tried: with no URL, its host or its agents call the tracker');
  return attempt(subject, async () => {
    const client = createRelayClient(relay, { fetch: fetcher, timeoutMs: config.requestTimeout });
    const { type, agents } = await client.poll({ priority: [], budget: RELAY_REQUESTS, now: Date.now() });
    return { ok: true, detail: `${type}, ${plural(agents.length, 'agent')}` };
  });
}

export async function tryChannels(
  config: Config,
  relayIds: string[],
  fetcher: Fetcher,
  secrets: Secrets,
): Promise<Check[]> {
  const channels = enabledChannels(config);
  if (channels.length === 0) return [warning('channels', 'none is enabled, so no person will be alerted')];
  const tried = channels.map((channel) =>
    attempt(`channel ${channel.name}`, () => checkChannel(channel, fetcher, secrets)),
  );
  const strays = channels.flatMap(({ name, relays = [] }) =>
    relays
      .filter((id) => !relayIds.includes(id))
      .map((id) => warning(`channel ${name}`, `its "relays" names "${id}", which is not a known relay`)),
  );
  const unheard = relayIds
    .filter((id) => !channels.some((channel) => channel.relays?.includes(id) ?? true))
    .map((id) => warning(`relay ${id}`, 'no channel covers it, so its alerts reach nobody'));
  return [...(await Promise.all(tried)), ...strays, ...unheard];
}

export async function tryModel({ llm }: Config, fetcher: Fetcher): Promise<Check> {
  if (!llm) return passed('model', 'none is configured, so rules and templates do the whole job');
  if (!llm.apiKey) return warning('model', 'its key is not set, so rules and templates do the whole job');
  return attempt('model', () => checkModel(llm, fetcher));
}
