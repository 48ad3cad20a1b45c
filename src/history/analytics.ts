import { DAY, HOUR } from '../domain/duration.ts';
import { type IncidentCondition, ladderStepSchema } from '../domain/incident.ts';
import { OperationError } from '../domain/operation-error.ts';
import { startOfLocal } from '../domain/zone.ts';
import type { Analytics, Figures, Sums } from './analytics-schema.ts';
import { durationsOf } from './durations.ts';
import { WindowSums } from './rollups/read.ts';
import { addTo, blank, type FiguresTally, type SumsTally } from './rollups/tally.ts';
import { windowOf } from './window.ts';

export { type Analytics, analyticsSchema, bucketSizeSchema, type Figures } from './analytics-schema.ts';

const MAX_BUCKETS = 800;
const DEFAULT_WINDOW = 7 * DAY;
const LONGEST_HOURLY_DEFAULT = 2 * DAY;

export interface AnalyticsQuery {
  relay?: string;
  since?: number;
  until?: number;
  bucket?: Analytics['bucket'];
  /** Where buckets begin. UTC by default. */
  timeZone?: string;
}

/** An incident counts in the window and bucket in which it opened. One merged into a shared cause does not count. */
export async function readAnalytics(db: D1Database, query: AnalyticsQuery, now: number): Promise<Analytics> {
  const { since, until } = windowOf(query, now, DEFAULT_WINDOW);
  const bucket = query.bucket ?? (until - since <= LONGEST_HOURLY_DEFAULT ? 'hour' : 'day');
  const starts = bucketStarts(since, until, bucket === 'hour' ? HOUR : DAY, query.timeZone ?? 'UTC');

  const sums = await WindowSums.of(db, { since, until, relay: query.relay }, now, false);
  const [byRelay, quarters] = await Promise.all([sums.byRelay('figures'), sums.quarters()]);
  const relays = [...byRelay].filter(([, tally]) => Object.keys(tally).length > 0);
  const columns = starts.map((start) => ({ start, tally: blank<SumsTally>() }));
  for (const [at, tally] of Object.entries(quarters)) {
    addTo(columns.findLast(({ start }) => start <= Number(at))?.tally ?? {}, tally);
  }
  return {
    since,
    until,
    bucket,
    totals: figuresOf(relays.reduce((total, [, tally]) => addTo(total, tally), blank<FiguresTally>())),
    relays: relays.sort(([a], [b]) => (a < b ? -1 : 1)).map(([relay, tally]) => ({ relay, ...figuresOf(tally) })),
    buckets: columns.map(({ start, tally }) => ({ start, ...sumsOf(tally) })),
  };
}

function bucketStarts(since: number, until: number, size: number, timeZone: string): number[] {
  const length = Math.ceil(until / size) - Math.floor(since / size);
  if (length > MAX_BUCKETS) {
    const advice = size === HOUR ? 'Shorten it, or use daily buckets.' : 'Shorten it.';
    throw new OperationError('bad_request', `The window has ${length} buckets; the most is ${MAX_BUCKETS}. ${advice}`);
  }
  const starts: number[] = [];
  // A local day may have 23 hours or 25, so each is found from the middle of it.
  for (let start = startOfLocal(size, since, timeZone); start < until; ) {
    starts.push(start);
    start = startOfLocal(size, start + 1.5 * size, timeZone);
  }
  return starts;
}

function sumsOf(tally: SumsTally): Sums {
  const { workingMs = 0, restingMs = 0, idleMs = 0, blockedMs = 0, stuckMs = 0 } = tally;
  const { incidents = 0, alerts = 0, undelivered = 0, falseAlarms = 0 } = tally;
  const { calls = 0, inputTokens = 0, outputTokens = 0, costUsd = 0, unpricedCalls = 0 } = tally;
  return {
    time: { workingMs, restingMs, idleMs, blockedMs, stuckMs },
    incidents,
    alerts,
    undelivered,
    falseAlarms,
    model: { calls, inputTokens, outputTokens, costUsd, unpricedCalls },
  };
}

function figuresOf(tally: FiguresTally): Figures {
  const sums = sumsOf(tally);
  return {
    ...sums,
    falseAlarmShare: sums.alerts > 0 ? sums.falseAlarms / sums.alerts : null,
    byCondition: (Object.entries(tally.conditions ?? {}) as [IncidentCondition, number][])
      .map(([condition, count]) => ({ condition, count }))
      .sort((a, b) => b.count - a.count || a.condition.localeCompare(b.condition)),
    timeToDetect: durationsOf(tally.detect),
    timeToRecover: durationsOf(tally.recover),
    ladder: ladderStepSchema.options.map((step) => ({
      step,
      tried: tally.tried?.[step] ?? 0,
      worked: tally.worked?.[step] ?? 0,
    })),
  };
}
