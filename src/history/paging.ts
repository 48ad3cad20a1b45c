import { Buffer } from 'node:buffer';
import * as z from 'zod';
import { OperationError } from '../domain/operation-error.ts';

const DEFAULT_PAGE_SIZE = 50;
export const MAX_PAGE_SIZE = 500;

export interface PageQuery {
  /** The `nextCursor` of the page before. */
  cursor?: string;
  limit?: number;
}

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}

type Value = string | number;

/** Conditions, and the values of their `?`. One whose value is undefined is left out. */
export type Filters = Record<string, Value | Value[] | undefined>;

export interface Listing {
  /** A table, or a join. */
  table: string;
  /** An expression for the item as JSON. */
  item?: string;
  /** The columns that order rows of equal time. */
  tiebreak?: string[];
  filters: Filters;
  /** Stretches of an index, each in order of time, that together hold the list. No more is read of them than is shown. */
  branches?: Filters[];
}

interface Row {
  item: string;
  position: string;
}

/** D1's limit on the terms of a compound SELECT. */
const MAX_BRANCHES = 5;

const positionSchema = z.tuple([z.number()], z.string());

/** Newest first. The cursor is the last row's position, so rows written meanwhile never shift a page. */
export async function readPage<Item>(db: D1Database, listing: Listing, query: PageQuery): Promise<Page<Item>> {
  const limit = Math.min(Math.max(1, Math.trunc(query.limit ?? DEFAULT_PAGE_SIZE)), MAX_PAGE_SIZE);
  const order = ['at', ...(listing.tiebreak ?? ['id'])];
  const after = query.cursor ? positionOf(query.cursor, order.length) : undefined;
  const filters = { ...listing.filters, [`(${order.join(', ')}) < (${order.map(() => '?').join(', ')})`]: after };
  const select = `SELECT ${listing.item ?? 'body'} AS item, json_array(${order.join(', ')}) AS position,
    ${order.join(', ')} FROM ${listing.table}`;

  const groups = Map.groupBy(listing.branches ?? [{}], (_, index) => Math.floor(index / MAX_BRANCHES));
  const statements = [...groups.values()].map((branches) => {
    const wheres = branches.map((branch) => whereOf({ ...filters, ...branch }));
    return db
      .prepare(
        `${wheres.map(({ sql }) => `${select} WHERE ${sql}`).join(' UNION ALL ')}
         ORDER BY ${order.map((column) => `${column} DESC`).join(', ')} LIMIT ?`,
      )
      .bind(...wheres.flatMap(({ values }) => values), limit + 1);
  });
  const results = statements.length > 0 ? await db.batch<Row>(statements) : [];
  // Branches may share a row, and then the page is short though more follow.
  const more = results.some((result) => result.results.length > limit);
  const rows = [...new Map(results.flatMap((result) => result.results).map((row) => [row.position, row])).values()];
  const page = (results.length > 1 ? merged(rows, results, limit) : rows).slice(0, limit);
  const last = more || rows.length > limit ? page.at(-1) : undefined;
  return {
    items: page.map((row) => JSON.parse(row.item) as Item),
    nextCursor: last ? Buffer.from(last.position).toString('base64url') : null,
  };
}

/** In order, and only as far back as every statement has been read. */
function merged(rows: Row[], results: D1Result<Row>[], limit: number): Row[] {
  const ends = new Set(results.map((result) => result.results[limit]?.position));
  const sorted = rows
    .map((row) => ({ row, key: JSON.parse(row.position) as Value[] }))
    .sort((a, b) => {
      const column = a.key.findIndex((value, index) => value !== b.key[index]);
      return (a.key[column] ?? 0) < (b.key[column] ?? 0) ? 1 : -1;
    })
    .map(({ row }) => row);
  return sorted.slice(0, sorted.findIndex(({ position }) => ends.has(position)) + 1 || undefined);
}

export function whereOf(filters: Filters): { sql: string; values: Value[] } {
  const given = Object.entries(filters).filter(([, value]) => value !== undefined);
  return {
    sql: given.map(([condition]) => `(${condition})`).join(' AND ') || 'true',
    values: given.flatMap(([, value]) => value ?? []),
  };
}

function positionOf(cursor: string, length: number): Value[] {
  try {
    const position = positionSchema.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
    if (position.length === length) return position;
  } catch {
    // Refused below.
  }
  throw new OperationError('bad_request', 'The cursor is not one that this list gave out. Pass nextCursor unchanged.');
}
