import { basename, dirname, join, resolve } from 'node:path';
import { type Place, tidyPlace } from '../../../src/domain/place.ts';
import type { Agent } from '../backends/backend.ts';
import { isFolder, readRange, statFile } from '../system/files.ts';

const MAX_LINE_BYTES = 4096;

export interface Checkout {
  /** The top of the working tree. */
  root: string;
  /** The repository's name, which its worktrees share. */
  project: string;
  /** Absent on a detached head. */
  branch?: string;
}

/** The working tree that a folder is in. It is read from git's files, since running git at every poll is costly. */
export function checkoutOf(folder: string): Checkout | undefined {
  // A worktree that has been removed is not in the repository around it.
  if (!isFolder(folder)) return undefined;
  for (let root = folder; ; root = dirname(root)) {
    const gitDir = resolve(root, firstLine(join(root, '.git'))?.replace(/^gitdir: /, '') ?? '.git');
    const head = firstLine(join(gitDir, 'HEAD'));
    if (head !== undefined) {
      const common = firstLine(join(gitDir, 'commondir'));
      // A repository that keeps its references in a table has ".invalid" here.
      const branch = /^ref: refs\/heads\/([^.].*)$/.exec(head)?.[1];
      return { root, project: common === undefined ? basename(root) : projectIn(resolve(gitDir, common)), branch };
    }
    if (root === dirname(root)) return undefined;
  }
}

export function placeOf({ cwd, terminal }: Agent): Place | undefined {
  if (cwd === undefined) return undefined;
  const { branch, project } = checkoutOf(cwd) ?? {};
  return tidyPlace({ cwd, branch, terminal, project });
}

/** `shop/.git`, `shop/.bare` and `shop.git` are all the repository "shop". */
function projectIn(gitDir: string): string {
  return basename(gitDir).startsWith('.') ? basename(dirname(gitDir)) : basename(gitDir, '.git');
}

function firstLine(path: string): string | undefined {
  try {
    return statFile(path) && readRange(path, 0, MAX_LINE_BYTES).toString().split(/\r?\n/, 1)[0];
  } catch {
    return undefined;
  }
}
