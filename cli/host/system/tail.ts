import { createHash } from 'node:crypto';
import { basename, dirname } from 'node:path';
import { listFolder, readRange, statFile } from './files.ts';

/** The most taken from one file at a time. A single record longer than this is skipped. */
const MAX_READ_BYTES = 4 * 1024 * 1024;
/** Of a file seen for the first time, only this much of the end is read. */
export const FIRST_READ_BYTES = 1024 * 1024;
const MARK_BYTES = 256;

export interface Position {
  inode: number;
  offset: number;
  /** A digest of the file's start and of the bytes before `offset`, which shows a file that was rewritten. */
  mark: string;
}

/** For a reader that wants all of a file, and not only its end. */
export const FILE_START: Position = { inode: 0, offset: 0, mark: '' };

export interface Tail {
  bytes: Buffer;
  position: Position;
  /** There is more to read straight away. */
  more: boolean;
}

/** How many of these bytes make whole records. The rest is read again once it is finished. */
export type WholePart = (bytes: Buffer) => number;

export const wholeLines: WholePart = (bytes) => bytes.lastIndexOf('\n') + 1;

/**
 * What a file has gained since `from`, across renaming, copying and truncation. Undefined when that is nothing. It
 * comes in pieces of `pieceBytes`, unless one record is longer.
 */
export function readTail(
  path: string,
  from: Position | undefined,
  wholePart: WholePart,
  pieceBytes = MAX_READ_BYTES,
): Tail | undefined {
  const read = (file: string, offset: number): Tail | undefined => readPiece(file, offset, wholePart, pieceBytes);
  const stats = statFile(path);
  if (!from) return stats && read(path, Math.max(0, stats.size - FIRST_READ_BYTES));
  if (from === FILE_START) return stats && read(path, 0);
  const continues = stats !== undefined && holds(path, from);
  const rotated = continues && stats.ino === from.inode ? undefined : findRotated(path, from);
  if (!rotated) return stats && read(path, continues ? from.offset : 0);

  // Its writer may go on in the old file until the new one is begun.
  if (!stats?.size) return read(rotated, from.offset);
  const rest = read(rotated, from.offset);
  if (rest?.more) return rest;
  const bytes = readRange(rotated, from.offset, (statFile(rotated)?.size ?? 0) - from.offset);
  return { bytes, position: { inode: stats.ino, offset: 0, mark: markAt(path, 0) }, more: true };
}

function readPiece(path: string, offset: number, wholePart: WholePart, limit: number): Tail | undefined {
  const stats = statFile(path);
  if (!stats || stats.size <= offset) return undefined;
  const bytes = readRange(path, offset, Math.min(limit, stats.size - offset));
  const more = bytes.length === limit;
  const whole = wholePart(bytes);
  if (whole === 0 && more && limit < MAX_READ_BYTES) return readPiece(path, offset, wholePart, MAX_READ_BYTES);
  const end = offset + (whole === 0 && more ? bytes.length : whole);
  if (end === offset) return undefined;
  return {
    bytes: bytes.subarray(0, whole),
    position: { inode: stats.ino, offset: end, mark: markAt(path, end) },
    more,
  };
}

function findRotated(path: string, from: Position): string | undefined {
  return listFolder(dirname(path)).find((sibling) => {
    const inode = sibling === path ? undefined : statFile(sibling)?.ino;
    const copied = inode !== undefined && from.offset > 0 && basename(sibling).startsWith(basename(path));
    return (inode === from.inode || copied) && holds(sibling, from);
  });
}

function holds(path: string, position: Position): boolean {
  return markAt(path, position.offset) === position.mark;
}

function markAt(path: string, offset: number): string {
  const length = Math.min(MARK_BYTES, offset);
  return createHash('sha256')
    .update(readRange(path, 0, length))
    .update(readRange(path, offset - length, length))
    .digest('base64url');
}
