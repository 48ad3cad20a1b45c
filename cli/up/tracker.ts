import { join } from 'node:path';
import { oneLine } from '../../src/domain/text.ts';
import { upStateFolder } from '../local/folders.ts';
import { openLogFile } from '../serve/log-file.ts';
import { freePort } from '../serve/port.ts';
import { storedSecret, variablesFor } from '../serve/secrets.ts';
import { type LogEntry, startTracker, type Tracker } from '../serve/tracker.ts';

const FIRST_PORT = 8787;
const PORTS_TRIED = 10;

export interface LocalTracker extends Tracker {
  token: string;
}

/** A sign-in belongs to a port, so the same few are tried in the same order at each start. */
async function usualPort(): Promise<number> {
  for (let port = FIRST_PORT; port < FIRST_PORT + PORTS_TRIED; port++) {
    if (await freePort(port).catch(() => undefined)) return port;
  }
  return 0;
}

/** The tracker, with its state, secrets and log in this user's own folder. `say` hears what a person should. */
export async function startLocalTracker(
  configText: string,
  port: number | undefined,
  say: (text: string) => void,
): Promise<LocalTracker> {
  const stateDir = join(upStateFolder(), 'tracker');
  const given = variablesFor(configText, process.env);
  // A TRACKER_TOKEN in the shell is a deployed tracker's, and must not be printed in a link.
  const token = storedSecret(stateDir, 'token');
  const key = storedSecret(stateDir, 'encryption-key');
  const appendToLog = openLogFile(join(upStateFolder(), 'tracker.log'));
  const tracker = await startTracker({
    configText,
    variables: { ...given, TRACKER_TOKEN: token, TRACKER_ENCRYPTION_KEY: key },
    stateDir,
    port: port ?? (await usualPort()),
    onLog(entry) {
      appendToLog(JSON.stringify(entry));
      const news = newsIn(entry);
      if (news) say(oneLine(news));
    },
  });
  return { ...tracker, token };
}

export function newsIn(entry: LogEntry): string | undefined {
  const { event, level, state, outcome } = entry;
  const field = (name: string): string => [entry[name] ?? []].flat().join(', ');
  const trouble = `${field('agents') || field('relay')}: ${field('condition').replaceAll('_', ' ')}`;
  if (event === 'incident' && state === 'escalated') return `${trouble}. It needs you.`;
  if (event === 'incident' && state === 'resolved') return `${trouble}, now over.`;
  if (event === 'action' && outcome === 'failed')
    return `${field('agent')}: the ${field('type')} failed. ${field('detail')}`;
  if (event === 'delivery' && outcome === 'failed') return `An alert to ${field('channel')} failed. ${field('error')}`;
  return level === 'error' ? `The tracker logged an error: ${field('error') || field('text') || event}` : undefined;
}
