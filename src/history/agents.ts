import { matchesPattern } from '../domain/text.ts';
import { whereOf } from './paging.ts';

/** The names in history that fit a pattern, in any case. With no relay, one spelling stands for all its ASCII cases. */
export async function namesLike(db: D1Database, pattern: string, relay: string | undefined): Promise<string[]> {
  // SQLite folds the case of ASCII alone, so the index is searched only up to the first other letter, or star.
  const [prefix = ''] = pattern.split(/[^ -)+-~]/, 1);
  const whole = prefix === pattern;
  if (whole && relay === undefined) return [pattern];
  const { sql, values } = whereOf({
    'agent COLLATE NOCASE = ?': whole ? pattern : undefined,
    'agent COLLATE NOCASE BETWEEN ? AND ?': !whole && prefix ? [prefix, `${prefix}\u{10ffff}`] : undefined,
    'relay = ?': relay,
  });
  const { results } = await db
    .prepare(
      `SELECT DISTINCT agent ${relay === undefined ? 'COLLATE NOCASE' : ''} AS agent
       FROM agents ${whole ? 'INDEXED BY agents_by_name' : ''} WHERE ${sql}`,
    )
    .bind(...values)
    .all<{ agent: string }>();
  return results.map(({ agent }) => agent).filter((name) => matchesPattern(pattern, name));
}
