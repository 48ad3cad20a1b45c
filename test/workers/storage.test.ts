import { runInDurableObject } from 'cloudflare:test';
import { env } from 'cloudflare:workers';
import { randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import { readBlob, writeBlob } from '../../durable-objects/storage/blobs.ts';
import { Database } from '../../durable-objects/storage/database.ts';
import { readDocument, readList, upgrade, writeDocument, writeList } from '../../durable-objects/storage/versions.ts';

const inDatabase = (work: (db: Database) => void) =>
  runInDurableObject(env.RELAY_MONITOR.getByName(crypto.randomUUID()), (_, { storage }) => work(new Database(storage)));

it('takes a document through each upgrade after its own version, in order', () => {
  const upgrades = [(_, steps) => [...steps, 'to 2'], (name, steps) => [...steps, `${name} to 3`]];
  const from = (version: number) => upgrade('monitor', { version, data: [] }, upgrades);
  expect([from(1), from(2), from(3)]).toEqual([['to 2', 'monitor to 3'], ['monitor to 3'], []]);
});

it('refuses a document from a newer release, and leaves it as it is', () =>
  inDatabase((db) => {
    writeBlob(db, 'monitor', { version: 99, data: 'newer' });
    expect(() => readDocument(db, 'monitor')).toThrow('written by a newer release');
    expect(readBlob(db, 'monitor')).toEqual({ version: 99, data: 'newer' });
  }));

it('splits a document that would not fit in a row, and drops the rest when it shrinks', () =>
  inDatabase((db) => {
    const sizes = () => db.run('SELECT length(data) AS size FROM blobs').map(({ size }) => size as number);
    const large = Array.from({ length: 50 }, () => randomBytes(50_000).toString('base64')).join('');
    writeDocument(db, 'monitor', large);
    expect(readDocument(db, 'monitor') === large).toBe(true);
    expect(Math.max(...sizes())).toBeLessThanOrEqual(1_000_000);
    writeDocument(db, 'monitor', 'small');
    expect([readDocument(db, 'monitor'), sizes().length]).toEqual(['small', 1]);
  }));

it('reads a list back as it grows and shrinks across pages', () =>
  inDatabase((db) => {
    for (const length of [1, 64, 65, 500, 128, 3, 0]) {
      const items = Array.from({ length }, (_, index) => `${index} of ${length}`);
      writeList(db, 'memories', items);
      expect(readList(db, 'memories')).toEqual(items);
    }
  }));
