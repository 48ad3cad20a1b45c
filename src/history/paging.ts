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

export interface Listing {
  table: string;
  /** An expression for the item as JSON. */
  item?: string;
  /** The columns that order rows of equal time. */
  tiebreak?: string[];
  /** Conditions with one `?` each, and its value. One whose value is undefined is left out. */
  filters: Record<string, string | number | undefined>;
}

const positionSchema = z.tuple([z.number()], z.string());

/** Newest first. The cursor is the last row's position, so rows written meanwhile never shift a page. */
export async function readPage<Item>(db: D1Database, listing: Listing, query: PageQuery): Promise<Page<Item>> {
  const limit = Math.min(Math.max(1, Math.trunc(query.limit ?? DEFAULT_PAGE_SIZE)), MAX_PAGE_SIZE);
  const order = ['at', ...(listing.tiebreak ?? ['id'])];
  const filters = Object.entries(listing.filters).filter(([, value]) => value !== undefined);
  const conditions = filters.map(([condition]) => `(${condition})`);
  const values = filters.map(([, value]) => value);
  if (query.cursor) {
    conditions.push(`(${order.join(', ')}) < (${order.map(() => '?').join(', ')})`);
    values.push(...positionOf(query.cursor, order.length));
  }
  const { results } = await db
    .prepare(
      `SELECT ${listing.item ?? 'body'} AS item, json_array(${order.join(', ')}) AS position FROM ${listing.table}
       WHERE ${conditions.join(' AND ') || 'true'}
       ORDER BY ${order.map((column) => `${column} DESC`).join(', ')} LIMIT ?`,
    )
    .bind(...values, limit + 1)
    .all<{ item: string; position: string }>();
  const last = results.length > limit ? results[limit - 1] : undefined;
  return {
    items: results.slice(0, limit).map((row) => JSON.parse(row.item) as Item),
    nextCursor: last ? Buffer.from(last.position).toString('base64url') : null,
  };
}

function positionOf(cursor: string, length: number): (string | number)[] {
  try {
    const position = positionSchema.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
    if (position.length === length) return position;
  } catch {
    // Refused below.
  }
  throw new OperationError('bad_request', 'The cursor is not one that this list gave out. Pass nextCursor unchanged.');
}
