import { cpSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, it, onTestFinished, vi } from 'vitest';
import { fillBatch } from '../../../../cli/host/batch.ts';
import { Journal } from '../../../../cli/host/journal.ts';
import { HOUR } from '../../../../src/domain/duration.ts';
import { scratchFolder } from '../../../support/program.ts';

function setUp() {
  const folder = scratchFolder();
  const path = join(folder, 'journal.sqlite');
  /** What a host would find if this one were killed now. */
  const afterCrash = () => {
    const copy = scratchFolder();
    cpSync(folder, copy, { recursive: true });
    return new Journal(join(copy, 'journal.sqlite'));
  };
  return { path, afterCrash };
}

function read(journal, lines, offset) {
  journal.append('Ann', 'newLogLines', lines);
  journal.bookmark('offset', offset, 'Ann');
}

const poll = (journal) => fillBatch(journal, [], undefined, { now: 0, skew: 0 }).cursor;
const linesIn = (journal) => journal.last('Ann', 'newLogLines', 10_000);

it('keeps through a crash all that a poll has told, and of the rest neither the lines nor the bookmark', () => {
  const { path, afterCrash } = setUp();
  const journal = new Journal(path);
  read(journal, ['one'], 1);
  const { seq } = poll(journal);
  read(journal, ['two'], 2);
  const next = afterCrash();
  expect([linesIn(next), next.recall('offset', 'Ann'), next.head]).toEqual([['one'], 1, seq]);
});

it("stores a fact at once, with its agent's entries, and nothing of work that fails", () => {
  const { path, afterCrash } = setUp();
  const journal = new Journal(path);
  journal.atomically(() => {
    journal.keep('intent', 'stop', 'Ann');
    read(journal, ['one'], 1);
  });
  const failing = () => {
    read(journal, ['two'], 2);
    journal.keep('intent', 'start', 'Ann');
    throw new Error('No');
  };
  expect(() => journal.atomically(failing)).toThrow('No');
  for (const each of [journal, afterCrash()]) {
    expect([linesIn(each), each.recall('offset', 'Ann'), each.recall('intent', 'Ann')]).toEqual([['one'], 1, 'stop']);
  }
});

it('brings back nothing that was replaced, ended or forgotten', () => {
  const { path, afterCrash } = setUp();
  const journal = new Journal(path);
  for (const agent of ['Ann', 'Bob', 'Cy']) {
    for (const task of ['first', 'second']) {
      journal.setLatest(agent, 'task', task);
      journal.append(agent, 'notes', [task]);
      poll(journal);
    }
  }
  journal.endRun('Bob');
  journal.forget('Cy');
  const next = afterCrash();
  const left = (agent) => next.since(agent, 0).map(({ field, json }) => `${field} ${JSON.parse(json)}`);
  expect(['Ann', 'Bob', 'Cy'].map(left)).toEqual([
    ['notes first', 'task second', 'notes second'],
    ['notes first', 'notes second'],
    [],
  ]);
});

it('does not grow for ever', () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const { path } = setUp();
  const sizeAfter = (rounds) => {
    const journal = new Journal(path);
    for (let round = 0; round < rounds; round++) {
      read(
        journal,
        Array.from({ length: 1000 }, (_, line) => `line ${journal.head + line}`),
        round,
      );
      vi.advanceTimersByTime(HOUR);
      poll(journal);
    }
    expect(linesIn(journal)).toHaveLength(5000);
    journal.close();
    return statSync(path).size;
  };
  const early = sizeAfter(7);
  expect(sizeAfter(30)).toBeLessThan(1.5 * early);
});

it('opens stored format 1 with its entries, their numbers and its offsets', () => {
  const { path, afterCrash } = setUp();
  cpSync('test/fixtures/stored/1/host/journal.sqlite', path);
  const old = new DatabaseSync(path);
  old.exec(`INSERT INTO entries VALUES (90, 'Ann', 'newLogLines', '"one"'), (91, 'Ann', 'task', '"gone"');
    DELETE FROM entries WHERE seq = 91; INSERT INTO facts VALUES ('Ann', 'offset', '4')`);
  old.close();
  const journal = new Journal(path);
  expect([linesIn(journal), journal.recall('offset', 'Ann'), journal.head]).toEqual([['one'], 4, 91]);
  read(journal, ['two'], 8);
  poll(journal);
  const next = afterCrash();
  expect([linesIn(next), next.recall('offset', 'Ann'), next.id]).toEqual([['one', 'two'], 8, journal.id]);
});
