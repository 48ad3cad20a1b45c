import { createHash } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { errorMessage } from '../../../src/domain/text.ts';
import { socketFolder } from '../../hooks/script.ts';
import type { Fleet } from '../fleet.ts';
import { serverFor } from '../listen.ts';
import { hookRoutes } from './routes.ts';

/** macOS allows the fewest. A longer path is cut short without a word. */
const MAX_PATH_BYTES = 103;

/** Takes hooks on a socket that only this user can reach, until the result is called. */
export function listenForHooks({ settings, hooks, line }: Fleet): () => void {
  if (settings.hookFolder === undefined) return () => {};
  const folder = socketFolder(settings.hookFolder);
  // One host holds a state folder, so a socket of this name is a dead one's.
  const path = join(folder, `${createHash('sha256').update(settings.stateDir).digest('hex').slice(0, 8)}.sock`);
  const complain = (error: unknown): void =>
    settings.say(`Hooks will go straight to the tracker. Cannot listen on ${path}: ${errorMessage(error)}`);
  const routes = hookRoutes(hooks, line, settings);
  const server = serverFor((request) => routes.fetch(request)).on('error', complain);
  try {
    if (Buffer.byteLength(path) > MAX_PATH_BYTES) throw new Error('the path is too long for a socket');
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    rmSync(path, { force: true });
    server.listen(path);
  } catch (error) {
    complain(error);
  }
  return () => server.close().closeAllConnections();
}
