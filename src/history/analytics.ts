import { DAY, HOUR } from '../domain/duration.ts';
import { type IncidentCondition, type LadderStep, ladderStepSchema } from '../domain/incident.ts';
import { OperationError } from '../domain/operation-error.ts';
import type { Analytics, Durations, Figures, Sums } from './analytics-schema.ts';
import { DURATIONS_SQL, INCIDENTS_SQL, LADDER_SQL, MODEL_SQL, TIME_SQL } from './analytics-sql.ts';

export { type Analytics, analyticsSchema, bucketSizeSchema, type Figures } from './analytics-schema.ts';

const MAX_BUCKETS = 800;
const DEFAULT_WINDOW = 7 * DAY;
const LONGEST_HOURLY_DEFAULT = 2 * DAY;

export interface AnalyticsQuery {
  relay?: string;
  since?: number;
  until?: number;
  bucket?: Analytics['bucket'];
}

type Cell = { relay: string; bucket: number };
type TimeRow = Cell & { kind: keyof Sums['time']; ms: number };
type IncidentRow = Cell & Pick<Sums, 'incidents' | 'alerts' | 'falseAlarms'> & { condition: IncidentCondition };
type ModelRow = Cell & Sums['model'];
type LadderRow = { relay: string; step: LadderStep; tried: number; worked: number };
type DurationsRow = Durations & { relay: string | null; measure: 'timeToDetect' | 'timeToRecover' };

interface Rows {
  time: TimeRow[];
  incidents: IncidentRow[];
  model: ModelRow[];
}

/** An incident counts in the window and bucket in which it opened. One merged into a shared cause does not count. */
export async function readAnalytics(db: D1Database, query: AnalyticsQuery, now: number): Promise<Analytics> {
  const until = query.until ?? now;
  const since = query.since ?? Math.max(0, until - DEFAULT_WINDOW);
  const bucket = query.bucket ?? (until - since <= LONGEST_HOURLY_DEFAULT ? 'hour' : 'day');
  const size = bucket === 'hour' ? HOUR : DAY;
  const starts = bucketStarts(since, until, size);

  const results = await db.batch(
    [TIME_SQL, INCIDENTS_SQL, MODEL_SQL, LADDER_SQL, DURATIONS_SQL].map((sql) =>
      db.prepare(sql).bind(since, until, query.relay ?? null, size, now),
    ),
  );
  const [time, incidents, model, ladder, durations] = results.map((result) => result.results) as [
    TimeRow[],
    IncidentRow[],
    ModelRow[],
    LadderRow[],
    DurationsRow[],
  ];
  const rows = { time, incidents, model };
  const durationsOn = (relay: string | null): DurationsRow[] => durations.filter((row) => row.relay === relay);
  const ofRelay = splitBy(rows, 'relay');
  const ofBucket = splitBy(rows, 'bucket');
  const relays = [...new Set([...time, ...incidents, ...model].map((row) => row.relay))].sort();
  return {
    since,
    until,
    bucket,
    totals: figuresOf(rows, ladder, durationsOn(null)),
    relays: relays.map((relay) => {
      const tries = ladder.filter((row) => row.relay === relay);
      return { relay, ...figuresOf(ofRelay(relay), tries, durationsOn(relay)) };
    }),
    buckets: starts.map((start) => ({ start, ...sumsOf(ofBucket(start)) })),
  };
}

function bucketStarts(since: number, until: number, size: number): number[] {
  if (!(since >= 0 && since < until)) {
    throw new OperationError('bad_request', '"since" must be a time in Unix milliseconds, before "until".');
  }
  const first = Math.floor(since / size);
  const length = Math.ceil(until / size) - first;
  if (length > MAX_BUCKETS) {
    const advice = size === HOUR ? 'Shorten it, or use daily buckets.' : 'Shorten it.';
    throw new OperationError('bad_request', `The window has ${length} buckets; the most is ${MAX_BUCKETS}. ${advice}`);
  }
  return Array.from({ length }, (_, index) => (first + index) * size);
}

function splitBy(rows: Rows, column: keyof Cell): (value: string | number) => Rows {
  const time = Map.groupBy(rows.time, (row) => row[column]);
  const incidents = Map.groupBy(rows.incidents, (row) => row[column]);
  const model = Map.groupBy(rows.model, (row) => row[column]);
  return (value) => ({
    time: time.get(value) ?? [],
    incidents: incidents.get(value) ?? [],
    model: model.get(value) ?? [],
  });
}

function sum<Column extends string>(rows: Record<Column, number>[], column: Column): number {
  return rows.reduce((total, row) => total + row[column], 0);
}

function sumsOf({ time, incidents, model }: Rows): Sums {
  const spent = { workingMs: 0, restingMs: 0, idleMs: 0, blockedMs: 0, stuckMs: 0 };
  for (const row of time) spent[row.kind] += row.ms;
  return {
    time: spent,
    incidents: sum(incidents, 'incidents'),
    alerts: sum(incidents, 'alerts'),
    falseAlarms: sum(incidents, 'falseAlarms'),
    model: {
      calls: sum(model, 'calls'),
      inputTokens: sum(model, 'inputTokens'),
      outputTokens: sum(model, 'outputTokens'),
      costUsd: sum(model, 'costUsd'),
      unpricedCalls: sum(model, 'unpricedCalls'),
    },
  };
}

function figuresOf(rows: Rows, ladder: LadderRow[], durations: DurationsRow[]): Figures {
  const sums = sumsOf(rows);
  const durationsOf = (measure: DurationsRow['measure']): Durations => {
    const row = durations.find((candidate) => candidate.measure === measure);
    const { count = 0, meanMs = null, medianMs = null, p90Ms = null } = row ?? {};
    return { count, meanMs, medianMs, p90Ms };
  };
  return {
    ...sums,
    falseAlarmShare: sums.alerts > 0 ? sums.falseAlarms / sums.alerts : null,
    byCondition: [...Map.groupBy(rows.incidents, (row) => row.condition)]
      .map(([condition, group]) => ({ condition, count: sum(group, 'incidents') }))
      .sort((a, b) => b.count - a.count || a.condition.localeCompare(b.condition)),
    timeToDetect: durationsOf('timeToDetect'),
    timeToRecover: durationsOf('timeToRecover'),
    ladder: ladderStepSchema.options.map((step) => {
      const tries = ladder.filter((row) => row.step === step);
      return { step, tried: sum(tries, 'tried'), worked: sum(tries, 'worked') };
    }),
  };
}
