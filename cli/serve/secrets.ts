import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { referencesIn } from '../../src/config/parse.ts';
import { makeStateFolder } from './state-folder.ts';

const TRACKER_VARIABLES = [
  'TRACKER_TOKEN',
  'TRACKER_READ_TOKEN',
  'TRACKER_ENCRYPTION_KEY',
  'SLACK_SIGNING_SECRET',
  'SLACK_APP_TOKEN',
];

/** The tracker's own secrets and what the configuration refers to. The rest of the environment stays out of the Worker. */
export function variablesFor(configText: string, environment: NodeJS.ProcessEnv): Record<string, string> {
  const names = [...TRACKER_VARIABLES, ...referencesIn(configText).map(({ name }) => name)];
  const entries = names.map((name) => [name, Object.hasOwn(environment, name) && environment[name]?.trim()]);
  return Object.fromEntries(entries.filter(([, value]) => value));
}

/** The secret stored in the state folder under this name, made the first time it is asked for. */
export function storedSecret(stateDir: string, name: string): string {
  makeStateFolder(stateDir);
  const path = join(stateDir, name);
  const stored = existsSync(path) ? readFileSync(path, 'utf8').trim() : '';
  if (stored) return stored;
  const secret = randomBytes(24).toString('hex');
  writeFileSync(path, `${secret}\n`, { mode: 0o600 });
  return secret;
}
