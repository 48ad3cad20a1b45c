import type { Session, SessionSearch, Store } from '../cli.ts';

/** Messages and parts are updated in place, but each change is also added to the table `event`. */
export const STORE: Store = {
  lines: `SELECT seq, json_set(data, '$.type', type, '$.parentID', parent_id) AS line
    FROM event JOIN session ON session.id = aggregate_id WHERE aggregate_id = ? AND seq >= ? ORDER BY seq LIMIT ?`,
  last: 'SELECT max(seq) AS seq FROM event WHERE aggregate_id = ?',
};

const LATEST = `SELECT id FROM session WHERE directory = ? AND parent_id IS NULL AND time_updated >= ?
  ORDER BY time_updated DESC LIMIT 1`;
const SUBAGENTS = 'SELECT id FROM session WHERE parent_id = ? ORDER BY time_updated DESC LIMIT 16';

/** Nothing in the store names a process, so a session is told by its folder. */
export function findSession({ home, cwd = '', sessionId, aloneSince, query }: SessionSearch): Session | undefined {
  const file = `${home}/opencode.db`;
  const ids = (sql: string, ...values: (string | number)[]): string[] =>
    query(file, sql, ...values).map((row) => String(row.id));
  const id = (aloneSince === undefined ? undefined : ids(LATEST, cwd, aloneSince)[0]) ?? sessionId;
  return id === undefined ? undefined : { id, paths: [id, ...ids(SUBAGENTS, id)].map((key) => `${file}#${key}`) };
}
