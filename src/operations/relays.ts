import { loadConfig } from '../config/load.ts';
import { type RelayConfig, relaySchema } from '../config/schema.ts';
import { OperationError } from '../domain/operation-error.ts';
import { errorMessage } from '../domain/text.ts';
import type { Env } from '../env.ts';
import { derive, seal, unseal } from '../secrets.ts';
import type { Warned } from './operations.ts';
import { attempt, stored } from './stored.ts';

/** A relay as people wrote it: durations as text, defaults left out. */
export type RelaySettings = Record<string, unknown>;

/** `relay` is absent when the stored settings cannot be opened, and `error` says why. */
export interface RelayEntry {
  id: string;
  source: 'file' | 'api';
  relay?: RelayConfig;
  settings?: RelaySettings;
  error?: string;
}

/** The first one seals. Both open, so that setting an encryption key later loses nothing. */
function sealingSecrets(env: Env): string[] {
  return [env.TRACKER_ENCRYPTION_KEY?.trim(), env.TRACKER_TOKEN?.trim()].filter((secret): secret is string => !!secret);
}

export function sealSettings(env: Env, settings: RelaySettings): string {
  const [secret] = sealingSecrets(env);
  if (!secret) throw new OperationError('unavailable', 'Set TRACKER_TOKEN before adding a relay.');
  return seal(secret, JSON.stringify(settings));
}

export function openSettings(env: Env, sealed: string): RelaySettings {
  for (const secret of sealingSecrets(env)) {
    const text = unseal(secret, sealed);
    if (text !== undefined) return JSON.parse(text) as RelaySettings;
  }
  throw new OperationError(
    'conflict',
    "This relay's stored settings cannot be decrypted: TRACKER_ENCRYPTION_KEY or TRACKER_TOKEN has changed. " +
      'Restore the old value, or replace or remove the relay through the API.',
  );
}

export async function readSealedRelay(db: D1Database, id: string): Promise<string | undefined> {
  return (await db.prepare('SELECT sealed FROM relays WHERE id = ?').bind(id).first<string>('sealed')) ?? undefined;
}

export async function openRelay(env: Env, sealed: string): Promise<RelayConfig> {
  return relaySchema.parseAsync(openSettings(env, sealed));
}

/** While a warning says that the stored relays could not be read, it may be one of them. */
export function noSuchRelay(id: string, [warning]: string[] = []): OperationError {
  return warning
    ? new OperationError('unavailable', warning)
    : new OperationError('not_found', `There is no relay "${id}".`);
}

export function fileRelay(env: Env, id: string): RelayConfig | undefined {
  return loadConfig(env).relayServers.find((relay) => relay.id === id);
}

export async function findRelay(env: Env, id: string): Promise<RelayConfig | undefined> {
  const fromFile = fileRelay(env, id);
  if (fromFile) return fromFile;
  const sealed = await stored(readSealedRelay(env.DB, id));
  return sealed === undefined ? undefined : openRelay(env, sealed);
}

function storedEntry(env: Env, { id, sealed }: { id: string; sealed: string }): RelayEntry {
  try {
    const settings = openSettings(env, sealed);
    return { id, source: 'api', relay: relaySchema.parse(settings), settings };
  } catch (error) {
    return { id, source: 'api', error: errorMessage(error) };
  }
}

/** The file's relays, then the stored ones; or only the one named. With the database down, the file's alone. */
export async function relayEntries(env: Env, only?: string): Promise<Warned<{ entries: RelayEntry[] }>> {
  const inFile = loadConfig(env)
    .relayServers.filter((relay) => (only ?? relay.id) === relay.id)
    .map((relay): RelayEntry => ({ id: relay.id, source: 'file', relay }));
  if (only !== undefined && inFile.length > 0) return { entries: inFile, warnings: [] };
  const select = env.DB.prepare('SELECT id, sealed FROM relays WHERE ?1 IS NULL OR id = ?1 ORDER BY id');
  const { value, warnings } = await attempt(stored(select.bind(only ?? null).all<{ id: string; sealed: string }>()));
  const rows = (value?.results ?? []).filter((row) => !fileRelay(env, row.id));
  return {
    entries: [...inFile, ...rows.map((row) => storedEntry(env, row))],
    warnings: warnings.map((warning) => `Relays added through the API are missing. ${warning}`),
  };
}

/** Every relay that can be watched now. A relay missing from this list may only be unreadable, not removed. */
export async function listRelays(env: Env): Promise<RelayConfig[]> {
  return (await relayEntries(env)).entries.flatMap((entry) => entry.relay ?? []);
}

/** What a relay's agents push with. It can do nothing else. */
export function pushTokenOf(env: Env, relay: RelayConfig): string | undefined {
  const token = env.TRACKER_TOKEN?.trim();
  return relay.pushToken ?? (token ? `push_${derive(token, 'push', relay.id)}` : undefined);
}
