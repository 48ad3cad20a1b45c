import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DAY } from '../../src/domain/duration.ts';
import { clip, oneLine } from '../../src/domain/text.ts';
import { listFolder, newestFirst } from './system/files.ts';

const KEPT_MS = 30 * DAY;
const OPENING_CHARS = 300;

/** A folder in the host's state, and so outside the agents' working trees. What is old in it is removed. */
export function privateFolder(stateDir: string, name: 'tasks' | 'launches' | 'exits'): string {
  const folder = join(stateDir, name);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const { path, modifiedAt } of newestFirst(listFolder(folder))) {
    if (Date.now() - modifiedAt > KEPT_MS) rmSync(path, { force: true });
  }
  return folder;
}

/** Stores a task, and gives one line that names the file. It begins and ends as the task does, to be known as ours. */
export function fileTask(stateDir: string, task: string): { folder: string; line: string } {
  const folder = privateFolder(stateDir, 'tasks');
  const path = join(folder, `${randomUUID()}.md`);
  writeFileSync(path, `${task}\n`, { mode: 0o600 });
  const ref = / ?\(ref \w+\)$/.exec(task)?.[0] ?? '';
  const pointer = `This message is too long to pass here. Read all of it first, in the file "${path}", and do as it says.`;
  return { folder, line: `${clip(oneLine(task), OPENING_CHARS)} ${pointer}${ref}` };
}
