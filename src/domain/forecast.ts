import * as z from 'zod';
import { HOUR, MINUTE } from './duration.ts';
import { CONTEXT_GAUGE, type Gauge, gaugeSchema } from './usage.ts';

/** The present rate is that of this long a stretch. */
const RATE_MS = 30 * MINUTE;
const SAMPLE_GAP_MS = 2 * MINUTE;
/** Less than this is noise: a limit moves in whole percents, and a session's first reads are its largest. */
const LEAST = { ms: 5 * MINUTE, percent: 3 };
const FURTHEST_MS = HOUR;
/** The CLIs compact a little before their window is full. */
export const CONTEXT_FULL_PERCENT = 85;

export const forecastSchema = gaugeSchema
  .extend({ /** When it runs out, at the present rate. */ fullAt: z.number() })
  .meta({ id: 'Forecast' });
export type Forecast = z.infer<typeof forecastSchema>;

/** A gauge's recent readings, oldest first. */
export interface Trend {
  name: string;
  resetAt?: number;
  readings: [at: number, usedPercent: number][];
}

export function withReading(trend: Trend | undefined, { name, usedPercent, resetAt }: Gauge, at: number): Trend {
  const [lastAt = 0, last = 0] = trend?.readings.at(-1) ?? [];
  // A subagent's file may be read after later lines of its parent's.
  if (trend && at < lastAt) return trend;
  // A fall is a reset or a compaction. By a point or so it is only jitter.
  const readings = usedPercent < last - 2 ? [] : (trend?.readings ?? []).filter(([time]) => at - time <= RATE_MS);
  if (lastAt - (readings.at(-2)?.[0] ?? 0) < SAMPLE_GAP_MS) readings.pop();
  return { name, resetAt, readings: [...readings, [at, usedPercent]] };
}

/** In percent a millisecond, or undefined while there is too little to go on. */
export function rateOf({ readings }: Trend): number | undefined {
  const [[from, first] = [0, 0], [to, last] = [0, 0]] = [readings[0], readings.at(-1)];
  return to - from >= LEAST.ms && last - first >= LEAST.percent ? (last - first) / (to - from) : undefined;
}

/** Undefined unless it will run out soon, and before it resets. */
export function forecastOf(trend: Trend, now: number): Forecast | undefined {
  const { name, resetAt, readings } = trend;
  const [at = 0, usedPercent = 0] = readings.at(-1) ?? [];
  const left = (name === CONTEXT_GAUGE ? CONTEXT_FULL_PERCENT : 100) - usedPercent;
  const rate = rateOf(trend);
  if (!rate || left <= 0 || now - at > LEAST.ms) return undefined;
  const fullAt = Math.round(now + left / rate);
  return fullAt < Math.min(now + FURTHEST_MS, resetAt ?? Infinity) ? { name, usedPercent, resetAt, fullAt } : undefined;
}
