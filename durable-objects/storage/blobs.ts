import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Database } from './database.ts';

/** Half of what a row may hold. The memories of 50 busy agents fit in one part with room to spare. */
const MAX_PART_BYTES = 1_000_000;

/** Stores JSON compressed, in as few rows as it fits. */
export function writeBlob(db: Database, name: string, value: unknown): void {
  const bytes = deflateRawSync(JSON.stringify(value), { level: 1 });
  const parts = Math.ceil(bytes.length / MAX_PART_BYTES);
  for (let part = 0; part < parts; part++) {
    const data = new Uint8Array(bytes.subarray(part * MAX_PART_BYTES, (part + 1) * MAX_PART_BYTES)).buffer;
    db.run('INSERT INTO blobs VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET data = excluded.data', name, part, data);
  }
  db.run('DELETE FROM blobs WHERE name = ? AND part >= ?', name, parts);
}

/** Says whether there was one. */
export function dropBlob(db: Database, name: string): boolean {
  return db.run('DELETE FROM blobs WHERE name = ? RETURNING part', name).length > 0;
}

export function storedBytes(db: Database): number {
  return db.run<{ bytes: number }>('SELECT total(length(data)) AS bytes FROM blobs')[0]?.bytes ?? 0;
}

export function readBlob(db: Database, name: string): unknown {
  const rows = db.run<{ data: ArrayBuffer }>('SELECT data FROM blobs WHERE name = ? ORDER BY part', name);
  if (rows.length === 0) return undefined;
  return JSON.parse(inflateRawSync(Buffer.concat(rows.map(({ data }) => new Uint8Array(data)))).toString());
}
