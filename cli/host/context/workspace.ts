import { createHash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import * as z from 'zod';
import type { Workspace } from '../../../src/domain/observation.ts';
import { redact } from '../../../src/domain/redact.ts';
import { clip } from '../../../src/domain/text.ts';
import { isFolder, readJson, readRange, statFile } from '../system/files.ts';
import { run } from '../system/run.ts';
import { checkoutOf } from './place.ts';

const MAX_FILES_NAMED = 50;
/** Within these, a file saved again with the same content is no change. Past them, its size and time stand in. */
const MAX_FILES_HASHED = 100;
const MAX_BYTES_HASHED = 256 * 1024;
const MAX_TEXT_CHARS = 300;

/** These change when an agent merely breathes. */
const BOOKKEEPING = /(?:^|\/)(?:\.agentworkforce\/|\.agent-relay\/|\.relay\/|\.trajectories\/|\.cache\/stale-locks\/)/;

const STATUS = 'status --porcelain=v2 --branch --no-ahead-behind -z --no-renames --untracked-files=all .'.split(' ');
/** In that format, a changed, an unmerged and an untracked file. */
const CHANGED_FILE = /^(?:1(?: \S+){7}|u(?: \S+){9}|\?) (.*)/s;

/** By folder, since a commit never changes and git is costly to start. */
const lastCommits = new Map<string, { id: string; text: string }>();

const progressSchema = z.object({ last_updated: z.union([z.string(), z.number()]) });
const taskStateSchema = z.object({ current_task: z.json() });

/**
 * What has changed in a folder. Undefined when nothing can be told. `ignored` holds the paths of further files and
 * folders whose changes are no work.
 */
export async function readWorkspace(folder: string, ignored: string[]): Promise<Workspace | undefined> {
  const progressStamp = asText(readJson(join(folder, 'progress.json'), progressSchema)?.last_updated);
  const currentTask = asText(readJson(join(folder, 'task-state.json'), taskStateSchema)?.current_task);
  const root = isFolder(folder) ? checkoutOf(realpathSync(folder))?.root : undefined;
  if (!root) {
    return (progressStamp ?? currentTask) ? { digest: '', filesChanged: [], progressStamp, currentTask } : undefined;
  }

  const status = await git(folder, ...STATUS);
  if (status === undefined) return undefined;
  const commit = await describeCommit(folder, /^# branch\.oid (\w+)/.exec(status)?.[1]);
  const skipped = [...ignored, join(folder, 'progress.json'), join(folder, 'task-state.json')].map((path) =>
    relative(root, path),
  );
  const changed = status
    .split('\0')
    .map((entry) => CHANGED_FILE.exec(entry)?.[1] ?? '')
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

async function describeCommit(folder: string, id: string | undefined): Promise<string | undefined> {
  if (id === undefined) return undefined;
  const last = lastCommits.get(folder);
  if (last?.id === id) return last.text;
  const text = (await git(folder, 'log', '-1', '--no-show-signature', '--format=%h %s', id, '--'))?.trim();
  if (text) lastCommits.set(folder, { id, text });
  return text;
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
