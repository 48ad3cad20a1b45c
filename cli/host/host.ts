import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../../src/domain/duration.ts';
import { errorMessage } from '../../src/domain/text.ts';
import { UsageError } from '../usage.ts';
import { createApi, type HostApi } from './api.ts';
import { Fleet } from './fleet.ts';
import { listenForHooks } from './hooks/socket.ts';
import { Journal } from './journal.ts';
import { finishRestarts } from './lifecycle.ts';
import type { HostSettings } from './settings.ts';

const KEEP_UP_INTERVAL_MS = 2 * SECOND;

export interface Host {
  api: HostApi;
  fleet: Fleet;
  token: string;
  /** Lets an action under way finish, so that no agent is left between its stop and its start. */
  stop(): Promise<void>;
}

/** Starts watching. Without a token it makes one, and keeps it for the next start. */
export function startHost(settings: HostSettings, givenToken?: string): Host {
  const journal = openJournal(settings.stateDir);
  const token = givenToken ?? journal.recall<string>('token') ?? randomBytes(24).toString('base64url');
  if (givenToken === undefined) journal.keep('token', token);
  const fleet = new Fleet(settings, journal);
  fleet.secrets.add(token);

  void finishRestarts(fleet);
  const closeHooks = listenForHooks(fleet);
  const stopping = new AbortController();
  const watching = (async (): Promise<void> => {
    while (!stopping.signal.aborted) {
      await fleet.watcher.keepUp();
      await fleet.codex.keepUp();
      if (await fleet.screens.recheck()) fleet.dialogs.changed();
      await Promise.allSettled([sleep(KEEP_UP_INTERVAL_MS, undefined, { signal: stopping.signal })]);
    }
  })();
  return {
    api: createApi(fleet, token),
    fleet,
    token,
    async stop(): Promise<void> {
      stopping.abort();
      closeHooks();
      await Promise.allSettled([watching, ...fleet.actions.values()]);
      await fleet.watcher.finish();
      await fleet.codex.close();
      journal.close();
    },
  };
}

function openJournal(stateDir: string): Journal {
  mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  const path = join(stateDir, 'journal.sqlite');
  // It holds command lines and a token, so it is made private before SQLite opens it.
  if (!existsSync(path)) writeFileSync(path, '', { mode: 0o600 });
  try {
    return new Journal(path);
  } catch (error) {
    const cause = errorMessage(error);
    if (cause.includes('locked')) {
      throw new UsageError(`Another host is using ${stateDir}. Stop it, or give this one its own --state folder.`);
    }
    throw new UsageError(`Cannot open the host's state in ${stateDir}: ${cause}. Remove the folder to start afresh.`);
  }
}
