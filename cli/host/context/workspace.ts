import { createHash } from 'node:crypto';
import { join, relative } from 'node:path';
import * as z from 'zod';
import type { Workspace } from '../../../src/domain/observation.ts';
import { redact } from '../../../src/domain/redact.ts';
import { clip } from '../../../src/domain/text.ts';
import { readJson, readRange, statFile } from '../system/files.ts';
import { run } from '../system/run.ts';

const MAX_FILES_NAMED = 50;
/** Within these, a file saved again with the same content is no change. Past them, its size and time stand in. */
const MAX_FILES_HASHED = 100;
const MAX_BYTES_HASHED = 256 * 1024;
const MAX_TEXT_CHARS = 300;

/** These change when an agent merely breathes. */
const BOOKKEEPING = /(?:^|\/)(?:\.agentworkforce\/|\.agent-relay\/|\.relay\/|\.trajectories\/|\.cache\/stale-locks\/)/;

const progressSchema = z.object({ last_updated: z.union([z.string(), z.number()]) });
const taskStateSchema = z.object({ current_task: z.json() });

/**
 * What has changed in a folder. Undefined when nothing can be told. `ignored` holds the paths of further files and
 * folders whose changes are no work.
 */
export async function readWorkspace(folder: string, ignored: string[]): Promise<Workspace | undefined> {
  const progressStamp = asText(readJson(join(folder, 'progress.json'), progressSchema)?.last_updated);
  const currentTask = asText(readJson(join(folder, 'task-state.json'), taskStateSchema)?.current_task);
  const root = (await git(folder, 'rev-parse', '--show-toplevel'))?.replace(/\n$/, '');
  if (!root) {
    return (progressStamp ?? currentTask) ? { digest: '', filesChanged: [], progressStamp, currentTask } : undefined;
  }

  const status = await git(folder, 'status', '--porcelain=v1', '-z', '--no-renames', '--untracked-files=all', '.');
  if (status === undefined) return undefined;
  const commit = (await git(folder, 'log', '-1', '--no-show-signature', '--format=%h %s'))?.trim();
  const skipped = [...ignored, join(folder, 'progress.json'), join(folder, 'task-state.json')].map((path) =>
    relative(root, path),
  );
  const changed = status
    .split('\0')
    .map((entry) => entry.slice(3))
    .filter((file) => file && !BOOKKEEPING.test(file) && !skipped.some((path) => `${file}/`.startsWith(`${path}/`)))
    .sort();

  const digest = createHash('sha256').update(commit ?? '');
  changed.forEach((file, index) => {
    digest.update(`\0${file}\0`).update(fingerprint(join(root, file), index < MAX_FILES_HASHED));
  });
  return {
    digest: digest.digest('base64url').slice(0, 16),
    filesChanged: changed.slice(0, MAX_FILES_NAMED).map((file) => clip(redact(file), MAX_TEXT_CHARS)),
    lastCommit: asText(commit),
    progressStamp,
    currentTask,
  };
}

/** Without these settings `git status` rewrites the index under a lock, which can make an agent's own git fail. */
function git(folder: string, ...args: string[]): Promise<string | undefined> {
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, GIT_OPTIONAL_LOCKS: '0' };
  return run('git', ['-C', folder, '-c', 'core.fsmonitor=false', ...args], { env }).catch(() => undefined);
}

function fingerprint(path: string, byContent: boolean): Buffer | string {
  const stats = statFile(path);
  if (!stats) return 'gone';
  try {
    if (byContent && stats.size <= MAX_BYTES_HASHED) return readRange(path, 0, stats.size);
  } catch {
    // Unreadable, or removed this instant: its size and time will do.
  }
  return `${stats.size} ${stats.mtimeMs}`;
}

function asText(value: unknown): string | undefined {
  if (value === undefined || value === null || value === '') return undefined;
  return clip(redact(typeof value === 'string' ? value : JSON.stringify(value)), MAX_TEXT_CHARS);
}
