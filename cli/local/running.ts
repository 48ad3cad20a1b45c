import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { errorMessage } from '../../src/domain/text.ts';
import { listFolder, readJson } from '../host/system/files.ts';
import { isLocked, lockState } from '../serve/state-folder.ts';
import { stateRoot } from './folders.ts';

const RECORD = 'record.json';

const addressSchema = z.object({ url: z.string(), token: z.string().optional() });

const runningSchema = z.object({
  command: z.enum(['up', 'serve', 'host']),
  pid: z.number(),
  startedAt: z.number(),
  /** Where it was started. */
  folder: z.string(),
  /** The tracker that it runs, or is connected to. The token is that tracker's `TRACKER_TOKEN`. */
  tracker: addressSchema.optional(),
  /** A link to show its user. Only for a tracker of its own does it sign in. */
  dashboard: z.string().optional(),
  /** Its host's own API, where that listens. */
  host: addressSchema.optional(),
  /** The relay that its host is, where that is known. */
  relay: z.string().optional(),
});
export type Running = z.infer<typeof runningSchema>;

function runningFolder(): string {
  return join(stateRoot(), 'running');
}

/**
 * Lets this user's other commands find this process, until the result is called. A record counts only while its lock is
 * held, so after a crash no token is sent to whatever takes the port next.
 */
export function announce(running: Omit<Running, 'pid' | 'startedAt' | 'folder'>): () => void {
  const folder = join(runningFolder(), `${running.command}-${randomUUID()}`);
  const record: Running = { ...running, pid: process.pid, startedAt: Date.now(), folder: process.cwd() };
  try {
    mkdirSync(runningFolder(), { recursive: true, mode: 0o700 });
    for (const { folder: other, isAlive } of records()) if (!isAlive) rmSync(other, { recursive: true, force: true });
    const unlock = lockState(folder);
    writeFileSync(join(folder, RECORD), JSON.stringify(record), { mode: 0o600 });
    return () => {
      rmSync(folder, { recursive: true, force: true });
      unlock();
    };
  } catch (error) {
    // A service with no home to write to still has its work to do.
    console.error(`Other commands will need --url to find this one: ${errorMessage(error)}`);
    return () => {};
  }
}

/** This user's running trackers and hosts: `up` first, then those started in this folder, then the newest. */
export function listRunning(): Running[] {
  const rank = ({ command, folder }: Running): number =>
    2 * Number(command === 'up') + Number(folder === process.cwd());
  return records()
    .flatMap(({ record, isAlive }) => (isAlive ? [record] : []))
    .sort((a, b) => rank(b) - rank(a) || b.startedAt - a.startedAt);
}

function records(): { folder: string; record: Running; isAlive: boolean }[] {
  return listFolder(runningFolder()).flatMap((folder) => {
    const record = readJson(join(folder, RECORD), runningSchema);
    return record ? [{ folder, record, isAlive: isLocked(folder) }] : [];
  });
}
