import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where this user's trackers and hosts keep what they know. */
export function stateRoot(home = homedir(), env = process.env): string {
  return join(env.XDG_STATE_HOME || join(home, '.local', 'state'), 'progress-tracker');
}

export function configHome(home = homedir(), env = process.env): string {
  return env.XDG_CONFIG_HOME || join(home, '.config');
}

export function upStateFolder(): string {
  return join(stateRoot(), 'up');
}
