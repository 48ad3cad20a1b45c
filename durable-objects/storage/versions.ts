import { readBlob, writeBlob } from './blobs.ts';
import type { Database } from './database.ts';

export type DocumentName = 'monitor' | 'memories' | 'settings';

/** Rewrites one stored document for the next version. It returns those that it does not change as they are. */
export type Upgrade = (name: DocumentName, data: unknown) => unknown;

/** The first entry takes version 1 to 2, and so on. Never edit one that has been released. */
const UPGRADES: Upgrade[] = [];

export function upgrade(name: DocumentName, stored: { version: number; data: unknown }, upgrades: Upgrade[]): unknown {
  if (stored.version > upgrades.length + 1) {
    throw new Error(
      `The stored state is version ${stored.version}, written by a newer release. Deploy that release again.`,
    );
  }
  return upgrades.slice(stored.version - 1).reduce((data, step) => step(name, data), stored.data);
}

export function readDocument<Data>(db: Database, name: DocumentName): Data | undefined {
  const stored = readBlob(db, name) as { version: number; data: unknown } | undefined;
  return stored && (upgrade(name, stored, UPGRADES) as Data);
}

export function writeDocument(db: Database, name: DocumentName, data: unknown): void {
  writeBlob(db, name, { version: UPGRADES.length + 1, data });
}
