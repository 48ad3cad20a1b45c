import { loadConfig } from '../src/config/load.ts';
import type { RelayConfig } from '../src/config/schema.ts';
import { within } from '../src/deadline.ts';
import type { Silence } from '../src/domain/incident.ts';
import { errorMessage } from '../src/domain/text.ts';
import type { Env } from '../src/env.ts';
import { activeSilences } from '../src/history/silences.ts';
import { log } from '../src/log.ts';
import { fileRelay, openRelay, readSealedRelay } from '../src/operations/relays.ts';
import type { World } from '../src/policy/transaction.ts';
import type { Database } from './storage/database.ts';
import { readDocument, writeDocument } from './storage/versions.ts';

const D1_TIMEOUT_MS = 3000;

interface Copy {
  /** A relay added through the API, still encrypted. */
  sealed?: string;
  silences: Silence[];
  origin?: string;
}

/** What this relay needs from D1, copied into the object so that a tick neither waits for D1 nor fails with it. */
export class Settings {
  readonly #env: Env;
  readonly #db: Database;
  readonly #relayId: string;
  #copy: Copy;
  #opened?: { sealed: string; relay: RelayConfig };
  #refreshes = 0;
  #latestRead = 0;

  constructor(env: Env, db: Database, relayId: string) {
    this.#env = env;
    this.#db = db;
    this.#relayId = relayId;
    this.#copy = readDocument<Copy>(db, 'settings') ?? { silences: [] };
  }

  async refresh(origin?: string): Promise<void> {
    const { DB } = this.#env;
    const ticket = ++this.#refreshes;
    let fresh: Partial<Copy> = {};
    try {
      const id = this.#relayId;
      const reads = Promise.all([
        fileRelay(this.#env, id) ? undefined : readSealedRelay(DB, id),
        activeSilences(DB, Date.now()),
      ]);
      const [sealed, silences] = await within(D1_TIMEOUT_MS, 'The database', reads);
      // A slow read must not undo a later one.
      if (ticket > this.#latestRead) {
        this.#latestRead = ticket;
        fresh = { sealed, silences: silences.filter(({ relay }) => (relay ?? id) === id) };
      }
    } catch (error) {
      log('settings_stale', { relay: this.#relayId, error: errorMessage(error) }, 'warn');
    }
    const copy = { ...this.#copy, ...fresh, origin: origin ?? this.#copy.origin };
    if (JSON.stringify(copy) === JSON.stringify(this.#copy)) return;
    this.#copy = copy;
    writeDocument(this.#db, 'settings', copy);
  }

  /** Undefined when the relay is not configured. Throws when its configuration cannot be read. */
  async relay(): Promise<RelayConfig | undefined> {
    const inFile = fileRelay(this.#env, this.#relayId);
    const { sealed } = this.#copy;
    if (inFile || sealed === undefined) return inFile;
    if (this.#opened?.sealed !== sealed) this.#opened = { sealed, relay: await openRelay(this.#env, sealed) };
    return this.#opened.relay;
  }

  worldOf(relay: RelayConfig, now = Date.now()): World {
    return { now, relay, config: loadConfig(this.#env), silences: this.#copy.silences };
  }

  linkTo(path: string): string | undefined {
    const origin = loadConfig(this.#env).publicUrl ?? this.#env.TRACKER_URL ?? this.#copy.origin;
    return origin && origin + path;
  }
}
