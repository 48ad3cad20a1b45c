// A transcript is a file of lines, or a session's rows in a CLI's database, whose path is `FILE#KEY`.
import { DatabaseSync } from 'node:sqlite';
import type { SessionSearch, Store } from '../../../src/clis/cli.ts';
import { cliWith } from '../../../src/clis/index.ts';
import { readRange, statFile } from '../system/files.ts';
import { FIRST_READ_BYTES, type Position, readTail, wholeLines } from '../system/tail.ts';

/** A backlog is read in pieces, between which the host does its other work. */
const PIECE_BYTES = 256 * 1024;
const PIECE_ROWS = 100;
/** Of a session seen for the first time, only this many of the last rows are read. */
const FIRST_READ_ROWS = 1000;
const BUSY_TIMEOUT_MS = 200;

export interface Lines {
  lines: string[];
  position: Position;
  /** There is more to read straight away. */
  more: boolean;
}

/** The database is never held open, which would keep its owner from tidying its log. */
export const query: SessionSearch['query'] = (file, sql, ...values) => {
  if (!statFile(file)) return [];
  const database = new DatabaseSync(file, { readOnly: true, timeout: BUSY_TIMEOUT_MS });
  try {
    return database.prepare(sql).all(...values);
  } finally {
    database.close();
  }
};

function select(path: string, sql: string, ...values: number[]): Record<string, unknown>[] {
  const mark = path.lastIndexOf('#');
  return query(path.slice(0, mark), sql, path.slice(mark + 1), ...values);
}

const storeOf = (cli: string): Store | undefined => cliWith('transcript', cli)?.transcript.store;

/** What a transcript has gained since `from`, or without it, its end. Undefined when that is nothing. */
export function readLines(cli: string, path: string, from: Position | undefined): Lines | undefined {
  const store = storeOf(cli);
  if (!store) {
    const tail = readTail(path, from, wholeLines, PIECE_BYTES);
    return tail && { ...tail, lines: tail.bytes.toString().split('\n') };
  }
  const first = from?.offset ?? Number(select(path, store.last)[0]?.seq ?? 0) - FIRST_READ_ROWS;
  const rows = select(path, store.lines, first, PIECE_ROWS);
  if (rows.length === 0) return undefined;
  const position = { inode: 0, offset: Number(rows.at(-1)?.seq) + 1, mark: '' };
  return { lines: rows.map(({ line }) => String(line)), position, more: rows.length === PIECE_ROWS };
}

/** The last lines before an offset that was read up to. */
export function linesBefore(cli: string, path: string, offset: number): string[] {
  const store = storeOf(cli);
  if (store) {
    const rows = select(path, store.lines, offset - FIRST_READ_ROWS, FIRST_READ_ROWS);
    return rows.flatMap(({ seq, line }) => (Number(seq) < offset ? String(line) : []));
  }
  const length = (statFile(path)?.size ?? 0) >= offset ? Math.min(offset, FIRST_READ_BYTES) : 0;
  return length > 0
    ? readRange(path, offset - length, length)
        .toString()
        .split('\n')
    : [];
}
