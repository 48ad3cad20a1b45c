import { loadConfig } from '../config/load.ts';
import type { RelayConfig } from '../config/schema.ts';
import { thresholdsFor } from '../config/thresholds.ts';
import { within } from '../deadline.ts';
import { SECOND } from '../domain/duration.ts';
import { OperationError } from '../domain/operation-error.ts';
import { errorMessage } from '../domain/text.ts';
import type { RelayStatus } from '../domain/views.ts';
import type { Env } from '../env.ts';
import { log } from '../log.ts';
import { type Monitor, monitorOf, type Result } from './monitor.ts';
import { findRelay, listRelays, noSuchRelay, type RelayEntry, relayEntries } from './relays.ts';

/** How long a relay's object may take over a question, and over a command, which waits for the relay too. */
const READ_TIMEOUT = 5 * SECOND;
export const COMMAND_TIMEOUT = 60 * SECOND;

async function call<Value>(
  env: Env,
  relayId: string,
  question: (monitor: Monitor) => Promise<Result<Value>>,
  timeoutMs: number,
): Promise<Value> {
  const result = await within(timeoutMs, 'it', question(monitorOf(env, relayId))).catch((error: unknown) => {
    throw new OperationError('unavailable', `The monitor of "${relayId}" is down or busy: ${errorMessage(error)}`);
  });
  if (!result.ok) throw new OperationError(result.code, result.message);
  return result.value;
}

export async function requireRelay(env: Env, relayId: string): Promise<RelayConfig> {
  const relay = await findRelay(env, relayId);
  if (!relay) throw noSuchRelay(relayId);
  return relay;
}

/** Asks a relay's object. The relay is looked up first, because naming an object creates it. */
export async function ask<Value>(
  env: Env,
  relayId: string,
  question: (monitor: Monitor) => Promise<Result<Value>>,
  timeoutMs = READ_TIMEOUT,
): Promise<Value> {
  await requireRelay(env, relayId);
  return call(env, relayId, question, timeoutMs);
}

/** A failure is only logged: the cron wakes every relay again within a minute. */
export async function wake(env: Env, relayIds: string[], origin?: string): Promise<void> {
  await Promise.all(
    relayIds.map((relay) =>
      within(READ_TIMEOUT, 'The monitor', monitorOf(env, relay).wake(origin)).catch((error: unknown) => {
        log('wake_failed', { relay, error: errorMessage(error) }, 'warn');
      }),
    ),
  );
}

/** `origin` becomes the address in alerts' links, so it must come from a request that TRACKER_TOKEN authorised. */
export async function wakeAll(env: Env, origin?: string): Promise<void> {
  await wake(
    env,
    (await listRelays(env)).map((relay) => relay.id),
    origin,
  );
}

function unknownStatus(env: Env, { id, relay }: RelayEntry, error: string | undefined): RelayStatus {
  const config = loadConfig(env);
  return {
    id,
    name: relay?.name ?? id,
    type: relay?.type ?? 'unknown',
    mode: thresholdsFor(config, relay).mode,
    reachable: false,
    error,
    pollIntervalMs: relay?.pollInterval ?? config.pollInterval,
    agents: [],
    incidents: [],
    channelFaults: [],
    outbox: 0,
  };
}

/** False where its monitor gave no answer or has yet to poll, so that its empty lists mean nothing. */
export function isKnown({ reachable, lastTickAt }: RelayStatus): boolean {
  return reachable || lastTickAt !== undefined;
}

/** Every relay, or one. A relay whose object fails or is slow is listed as unreachable, with the cause. */
export async function fleetStatus(env: Env, only?: string): Promise<{ relays: RelayStatus[]; warnings: string[] }> {
  const { entries, warnings } = await relayEntries(env, only);
  const relays = entries.map(async (entry) => {
    if (!entry.relay) return unknownStatus(env, entry, entry.error);
    return call(env, entry.id, (monitor) => monitor.status(), READ_TIMEOUT).catch((error: unknown) =>
      unknownStatus(env, entry, errorMessage(error)),
    );
  });
  return { relays: await Promise.all(relays), warnings };
}
