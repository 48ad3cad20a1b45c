import { dropBlob, readBlob, writeBlob } from './blobs.ts';
import type { Database } from './database.ts';
import { upgradeMemories } from './upgrades/2-memories.ts';
import { upgradeMonitor } from './upgrades/2-monitor.ts';

export type DocumentName = 'monitor' | 'memories' | 'settings';

/** Rewrites one stored document, or one page of a list, for the next version. Others it returns as they are. */
export type Upgrade = (name: DocumentName, data: unknown) => unknown;

/** The first entry takes version 1 to 2, and so on. Never edit one that has been released. */
const UPGRADES: Upgrade[] = [
  (name, data) => (name === 'monitor' ? upgradeMonitor(data) : name === 'memories' ? upgradeMemories(data) : data),
];

export function upgrade(name: DocumentName, stored: { version: number; data: unknown }, upgrades: Upgrade[]): unknown {
  if (stored.version > upgrades.length + 1) {
    throw new Error(
      `The stored state is version ${stored.version}, written by a newer release. Deploy that release again.`,
    );
  }
  return upgrades.slice(stored.version - 1).reduce((data, step) => step(name, data), stored.data);
}

/** A list is stored in pages, since encoding a large one whole takes more than its share of time and memory. */
const PAGE_ITEMS = 64;

function read<Data>(db: Database, name: DocumentName, key: string): Data | undefined {
  const stored = readBlob(db, key) as { version: number; data: unknown } | undefined;
  return stored && (upgrade(name, stored, UPGRADES) as Data);
}

function write(db: Database, key: string, data: unknown): void {
  writeBlob(db, key, { version: UPGRADES.length + 1, data });
}

export function readDocument<Data>(db: Database, name: DocumentName): Data | undefined {
  return read(db, name, name);
}

export function writeDocument(db: Database, name: DocumentName, data: unknown): void {
  write(db, name, data);
}

export function readList<Item>(db: Database, name: DocumentName): Item[] {
  const items: Item[] = [];
  for (let page = 0; ; page++) {
    const more = read<Item[]>(db, name, `${name}/${page}`);
    if (!more) return items;
    items.push(...more);
  }
}

export function writeList(db: Database, name: DocumentName, items: unknown[]): void {
  let page = 0;
  for (; page * PAGE_ITEMS < items.length; page++) {
    write(db, `${name}/${page}`, items.slice(page * PAGE_ITEMS, (page + 1) * PAGE_ITEMS));
  }
  while (dropBlob(db, `${name}/${page}`)) page++;
}
