import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, resolve } from 'node:path';
import { UsageError } from '../usage.ts';

const BOM = '\ufeff';

/** All at once, so that a CLI which is watching the file never reads half of it. */
export function replaceFile(path: string, text: string, mode: number, owner?: fs.Stats): void {
  const temporary = `${path}.${randomUUID()}.tmp`;
  try {
    fs.writeFileSync(temporary, text, { mode, flag: 'wx' });
    fs.chmodSync(temporary, mode);
    if (owner && process.getuid?.() === 0) fs.chownSync(temporary, owner.uid, owner.gid);
    fs.renameSync(temporary, path);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

/** The file that a path leads to, which need not exist yet. */
function followLinks(path: string): string {
  if (fs.statSync(path, { throwIfNoEntry: false })) return fs.realpathSync(path);
  if (!fs.lstatSync(path, { throwIfNoEntry: false })) return path;
  return followLinks(resolve(fs.realpathSync(dirname(path)), fs.readlinkSync(path)));
}

function readText(path: string, stats: fs.Stats): string {
  if (!stats.isFile()) throw new UsageError('it is not a file');
  const bytes = fs.readFileSync(path);
  const text = bytes.toString('utf8');
  if (!bytes.equals(Buffer.from(text))) throw new UsageError('it is not UTF-8 text');
  return text;
}

export interface Edit {
  /** What the file now holds. */
  text: string;
  changed: boolean;
  backup?: string;
}

/** Rewrites a user's file, keeping its links, its permissions and a copy of what it was. */
export function editFile(given: string, change: (text: string) => string): Edit {
  const path = followLinks(resolve(given));
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  const before = stats ? readText(path, stats) : '';
  const bom = before.startsWith(BOM) ? BOM : '';
  const text = change(before.slice(bom.length));
  const after = bom + text;
  if (after === before) return { text, changed: false };
  if (!stats) {
    fs.mkdirSync(dirname(path), { recursive: true });
    replaceFile(path, after, 0o600);
    return { text, changed: true };
  }
  if ((stats.mode & 0o200) === 0) throw new UsageError('it is read-only');
  // Beside the link, not its target, which is often in a repository of dotfiles.
  const backup = `${resolve(given)}.${new Date().toISOString().replace(/\D/g, '')}.bak`;
  fs.writeFileSync(backup, before, { mode: 0o600, flag: 'wx' });
  // Replacing would part a file from its other names, or take it from its owner.
  const inPlace = stats.nlink > 1 || ![0, stats.uid].includes(process.getuid?.() ?? 0);
  if (inPlace) fs.writeFileSync(path, after);
  else replaceFile(path, after, stats.mode & 0o777, stats);
  return { text, changed: true, backup };
}
