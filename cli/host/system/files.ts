import { closeSync, existsSync, openSync, readdirSync, readSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import type * as z from 'zod';

/** A state file, trail or heartbeat larger than this is not read. */
const MAX_JSON_BYTES = 16 * 1024 * 1024;

/** Undefined for anything but a regular file: opening a named pipe would hang the host. */
export function statFile(path: string): Stats | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() ? stats : undefined;
  } catch {
    return undefined;
  }
}

export function isFolder(path: string): boolean {
  return existsSync(`${path}/.`);
}

/** As much of the range as is there. */
export function readRange(path: string, start: number, length: number): Buffer {
  const bytes = Buffer.alloc(Math.max(0, length));
  const descriptor = openSync(path, 'r');
  try {
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, start));
  } finally {
    closeSync(descriptor);
  }
}

/** Undefined when the file is missing, half-written or of another shape. The next read may find it whole. */
export function readJson<Value>(path: string, schema: z.ZodType<Value>): Value | undefined {
  const size = statFile(path)?.size;
  if (size === undefined || size > MAX_JSON_BYTES) return undefined;
  try {
    return schema.safeParse(JSON.parse(new TextDecoder().decode(readRange(path, 0, size)))).data;
  } catch {
    return undefined;
  }
}

/** Full paths, sorted. A missing folder is an empty one. */
export function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder)
      .sort()
      .map((name) => join(folder, name));
  } catch {
    return [];
  }
}

export function newestFirst(paths: string[]): { path: string; modifiedAt: number }[] {
  return paths
    .flatMap((path) => {
      const stats = statFile(path);
      return stats ? [{ path, modifiedAt: stats.mtimeMs }] : [];
    })
    .sort((a, b) => b.modifiedAt - a.modifiedAt);
}

/** Whether a name that an agent chose can be part of a path without leading out of its folder. */
export function isFileName(name: string): boolean {
  return /^[^/\\\0]+$/.test(name) && name !== '.' && name !== '..';
}
