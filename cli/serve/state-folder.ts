import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { UsageError } from '../usage.ts';

const SQLITE_BUSY = 5;

/** It holds secrets and agents' output, and is often inside someone's repository. */
export function makeStateFolder(folder: string): void {
  const isNew = mkdirSync(folder, { recursive: true, mode: 0o700 }) !== undefined;
  if (isNew) writeFileSync(join(folder, '.gitignore'), '*\n');
}

/**
 * Two trackers on one folder would each send every message. SQLite's file lock is used because the system frees
 * it when its holder dies, so it is never stale. Returns the function that releases it.
 */
export function lockState(folder: string): () => void {
  makeStateFolder(folder);
  const lock = new DatabaseSync(join(folder, 'lock'));
  try {
    lock.exec('PRAGMA busy_timeout = 1000; BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    if ((error as { errcode?: number }).errcode !== SQLITE_BUSY) throw error;
    throw new UsageError(`Another tracker is using ${folder}. Stop it, or choose another folder with --state.`);
  }
  return () => lock.close();
}

/** Whether a live process holds the folder's lock. It only reads, so two that ask at once do not mislead each other. */
export function isLocked(folder: string): boolean {
  let lock: DatabaseSync | undefined;
  try {
    lock = new DatabaseSync(join(folder, 'lock'), { readOnly: true });
    lock.exec('SELECT 1 FROM sqlite_master');
    return false;
  } catch (error) {
    return (error as { errcode?: number }).errcode === SQLITE_BUSY;
  } finally {
    lock?.close();
  }
}
