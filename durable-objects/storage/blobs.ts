import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Database } from './database.ts';

/** Well under the 2 MB that a row may hold. */
export const MAX_PART_BYTES = 768 * 1024;

/** Stores JSON compressed, in as few rows as it fits. Returns its size in bytes. */
export function writeBlob(db: Database, name: string, value: unknown): number {
  const bytes = deflateRawSync(JSON.stringify(value), { level: 1 });
  const parts = Math.ceil(bytes.length / MAX_PART_BYTES);
  for (let part = 0; part < parts; part++) {
    const data = new Uint8Array(bytes.subarray(part * MAX_PART_BYTES, (part + 1) * MAX_PART_BYTES)).buffer;
    db.run('INSERT INTO blobs VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET data = excluded.data', name, part, data);
  }
  db.run('DELETE FROM blobs WHERE name = ? AND part >= ?', name, parts);
  return bytes.length;
}

export function readBlob(db: Database, name: string): unknown {
  const rows = db.run<{ data: ArrayBuffer }>('SELECT data FROM blobs WHERE name = ? ORDER BY part', name);
  if (rows.length === 0) return undefined;
  return JSON.parse(inflateRawSync(Buffer.concat(rows.map(({ data }) => new Uint8Array(data)))).toString());
}
