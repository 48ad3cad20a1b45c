import { closeSync, openSync, readSync } from 'node:fs';

const NEWLINE = 10;
const CHUNK_BYTES = 64 * 1024;
/** A longer line, which only images make, is given as `undefined` and never held whole. */
export const MAX_LINE_BYTES = 16 * 1024 * 1024;

/**
 * A file's lines, without waiting: `readline` costs a promise for each. The file is not held open, as a session may have
 * hundreds of subagents. `onRead` is told of the bytes as they go.
 */
export function* linesOf(path: string, onRead: (bytes: number) => void): Generator<string | undefined> {
  let held: Buffer[] = [];
  let heldBytes = 0;
  const endLine = (end: Buffer): string | undefined => {
    const line = heldBytes > MAX_LINE_BYTES ? undefined : (heldBytes ? Buffer.concat([...held, end]) : end).toString();
    [held, heldBytes] = [[], 0];
    return line;
  };
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let offset = 0, chunk = readAt(path, 0, buffer); chunk.length > 0; chunk = readAt(path, offset, buffer)) {
    offset += chunk.length;
    onRead(chunk.length);
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      yield endLine(chunk.subarray(start, end));
      start = end + 1;
    }
    heldBytes += chunk.length - start;
    if (heldBytes <= MAX_LINE_BYTES) held.push(Buffer.from(chunk.subarray(start)));
  }
  if (heldBytes > 0) yield endLine(Buffer.alloc(0));
}

function readAt(path: string, offset: number, buffer: Buffer): Buffer {
  const file = openSync(path, 'r');
  try {
    return buffer.subarray(0, readSync(file, buffer, 0, buffer.length, offset));
  } finally {
    closeSync(file);
  }
}
