import { DAY, HOUR, MINUTE, SECOND } from '../../../src/domain/duration.ts';

export interface Past {
  relays: number;
  /** On each relay. */
  agents: number;
  /** In all, spread evenly over the agents and the days. */
  incidents: number;
  days: number;
  until: number;
}

const ROWS_A_STATEMENT = 20_000;
const WORDS = `'${'Rework the checkout service and keep its tests passing. '.repeat(2)}'`;

/** Runs each statement over `stalls`: a row for each time that an agent worked, stalled, and was got going again. */
async function forEachStall(db: D1Database, past: Past, statements: string[]): Promise<void> {
  const { relays, agents, incidents, days, until } = past;
  const gap = Math.floor((days * DAY) / incidents);
  const fleet = relays * agents;
  for (let first = 0; first < incidents; first += ROWS_A_STATEMENT) {
    const stalls = `WITH RECURSIVE numbers (n) AS (
        SELECT ${first} UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < ${Math.min(incidents, first + ROWS_A_STATEMENT)}
      ), stalls AS (
        SELECT n, 'r' || (n % ${relays}) AS relay, 'Agent-' || (n % ${fleet}) AS agent,
          'r' || (n % ${relays}) || '~' || n AS id, ${until - 10 * MINUTE} - n * ${gap} AS at,
          ${until - 10 * MINUTE} - n * ${gap} + ${MINUTE} + n * 7919 % ${4 * MINUTE} AS ended,
          iif(n < ${fleet}, NULL, ${until - 10 * MINUTE} - (n - ${fleet}) * ${gap}) AS next,
          iif(n % 997 = 0, 'auth', iif(n % 7 = 0, 'loop', 'idle')) AS condition,
          iif(n % 997 = 0, 'critical', 'warning') AS severity
        FROM numbers
      )`;
    await db.batch(statements.map((sql) => db.prepare(`${stalls} ${sql}`)));
  }
}

/** Fills the tables of the first release. */
export async function seedIncidents(db: D1Database, past: Past): Promise<void> {
  const span = (from: string, to: string, condition: string, status: string): string =>
    `INSERT INTO spans SELECT relay, agent, ${from}, ${to}, ${condition}, ${status}, json_object('relay', relay,
       'agent', agent, 'condition', ${condition}, 'status', ${status}, 'reason', '', 'from', ${from}, 'to', ${to}) FROM stalls`;
  await forEachStall(db, past, [
    `INSERT INTO incidents SELECT id, at, relay, agent, condition, severity, 'resolved', ended, NULL, json_object(
       'id', id, 'relay', relay, 'agent', agent, 'agents', json_array(agent), 'condition', condition, 'severity', severity,
       'state', 'resolved', 'reason', ${WORDS}, 'evidence', json_array(), 'since', at - ${300 * SECOND} - n % 9973,
       'openedAt', at, 'resolvedAt', ended, 'resolution', 'recovered', 'endedBy', 'remind',
       'tried', json_array(json_object('at', at, 'step', 'remind', 'text', 'Reminded'))) FROM stalls`,
    `INSERT INTO actions SELECT id, at, relay, agent, id, 'remind', 'answered', json_object('id', id, 'at', at,
       'relay', relay, 'agent', agent, 'incidentId', id, 'type', 'remind', 'by', 'tracker', 'reason', 'idle',
       'outcome', 'answered') FROM stalls`,
    `INSERT INTO events SELECT id, at, relay, agent, id, 'note', json_object('id', id, 'at', at, 'relay', relay,
       'agent', agent, 'incidentId', id, 'type', 'note', 'by', 'tracker', 'text', 'Noted') FROM stalls`,
    `INSERT INTO deliveries SELECT id, id, at, relay, 'slack', 'delivered', json_object('id', id, 'at', at, 'relay', relay,
       'incidentId', id, 'channel', 'slack', 'event', 'trigger', 'attempts', 1, 'outcome', 'delivered') FROM stalls
     WHERE n % 10 = 0`,
    span('at', 'ended', "'idle'", "'idle'"),
    span('ended', 'next', "'working'", "'working'"),
  ]);
}

/** Adds a task, a commit and tokens for each stall, and leaves all of the past to be rolled up. */
export async function seedWork(db: D1Database, past: Past): Promise<void> {
  const since = past.until - past.days * DAY;
  const usage = `json_object('inputTokens', 900, 'outputTokens', 4000, 'cacheWriteTokens', 20000,
    'cacheReadTokens', 700000, 'costUsd', 0.4)`;
  await db.exec(`DELETE FROM rollup_gaps; UPDATE rollup_state SET until = ${since - (since % HOUR) - HOUR}`);
  await forEachStall(db, past, [
    `INSERT INTO tasks SELECT relay, agent, ended, next, json_object('text', ${WORDS}, 'from', ended, 'to', next,
       'outcome', iif(next IS NULL, 'open', 'finished'), 'lastWords', ${WORDS}, 'commits', json_array('1a2b3c4 Round')) FROM stalls`,
    `INSERT INTO commits SELECT at, id, relay, agent, json_object('text', '1a2b3c4 Round') FROM stalls`,
    `INSERT INTO usage SELECT at, id, relay, agent, ${usage} FROM stalls`,
  ]);
  // Records are read only at a window's ends, so there every agent has its hourly row of tokens.
  for (const from of [since - HOUR, since, past.until - 2 * HOUR, past.until - HOUR]) {
    const sql = `INSERT INTO usage SELECT ?1 + (row_number() OVER ()) * 719 % ${HOUR}, agent, relay, agent, ${usage} FROM agents`;
    await db.prepare(sql).bind(from).run();
  }
  await db.exec(
    "UPDATE agents SET body = json_object('place', json_object('cwd', '/src', 'project', 'shop-' || relay))",
  );
}
