import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import * as z from 'zod';
import { MINUTE } from '../../src/domain/duration.ts';
import { forecastOf, rateOf, type Trend, withReading } from '../../src/domain/forecast.ts';
import { CONTEXT_GAUGE, usageSchema } from '../../src/domain/usage.ts';
import { loadPricing } from '../../src/pricing.ts';
import { readEventRecording } from '../../src/reading/recording.ts';
import { Ledger, usageOf } from '../../src/reading/usage/ledger.ts';
import { requestsIn } from '../../src/reading/usage/requests.ts';
import type { Selection } from './sessions.ts';

const countsSchema = z.object({ sessions: z.record(z.string(), usageSchema) });
const indexSchema = z.array(z.object({ file: z.string(), repo: z.string() }));

/** How far ahead a gauge's level is foretold, to be compared with the reading then. */
const AHEAD_MS = 10 * MINUTE;
/** A longer gap between requests is a rest, across which no present rate is claimed to hold. */
const REST_MS = 5 * MINUTE;

interface Reading {
  at: number;
  usedPercent: number;
  trend: Trend;
}

const textIn = (folder: string, file: string): string => gunzipSync(readFileSync(join(folder, file))).toString();
const jsonIn = (folder: string, file: string): unknown => JSON.parse(readFileSync(join(folder, file), 'utf8'));

async function costs(folder: string): Promise<string[]> {
  const priceOf = await loadPricing();
  const sessions = Object.entries(countsSchema.parse(jsonIn(folder, 'usage-ccusage.json')).sessions);
  const misses = sessions.flatMap(([id, { costUsd }]) => {
    const lines = textIn(folder, `${id}.jsonl.gz`).split('\n');
    const [ours, theirs] = [
      usageOf(requestsIn(id.split('-')[0] ?? '', lines), priceOf).costUsd ?? Number.NaN,
      costUsd ?? 0,
    ];
    return Math.abs(ours - theirs) <= theirs / 100
      ? []
      : [`  ${id}: $${ours.toFixed(2)}, ccusage $${theirs.toFixed(2)}`];
  });
  return [`Cost: within 1% of ccusage on ${sessions.length - misses.length}/${sessions.length} sessions`, ...misses];
}

/** A session's readings of each gauge, and the times at which its CLI compacted unasked. */
function gaugesIn(text: string): { gauges: Map<string, Reading[]>; compactions: number[] } {
  const { events = [], requests = [] } = readEventRecording(text) ?? {};
  const ledger = new Ledger(() => null);
  const gauges = new Map<string, Reading[]>();
  for (const { at, gauges: read = [] } of requests.flatMap((request) => ledger.count(request))) {
    for (const gauge of read) {
      const readings = gauges.get(gauge.name) ?? [];
      readings.push({ at, usedPercent: gauge.usedPercent, trend: withReading(readings.at(-1)?.trend, gauge, at) });
      gauges.set(gauge.name, readings);
    }
  }
  const forced = events.filter((event) => event.kind === 'compaction' && !event.manual && !event.subagent);
  return { gauges, compactions: forced.map(({ at }) => at) };
}

/** The readings that follow this one, up to the first rest. */
function runAfter(readings: Reading[], index: number): Reading[] {
  const run = readings.slice(index);
  const rest = run.findIndex(({ at }, place) => at - (run[place - 1]?.at ?? at) > REST_MS);
  return rest < 0 ? run : run.slice(0, rest);
}

function spread(label: string, errors: [session: string, error: number][], unit: string): string {
  const sizes = errors.map(([, error]) => Math.abs(error)).sort((a, b) => a - b);
  const at = (share: number): string => `${sizes[Math.floor(share * (sizes.length - 1))]?.toFixed(1)} ${unit}`;
  const from = `${sizes.length} forecasts in ${new Set(errors.map(([session]) => session)).size} sessions`;
  return `  ${label}: ${sizes.length > 0 ? `median error ${at(0.5)}, 90th percentile ${at(0.9)} (${from})` : 'no cases'}`;
}

function forecasts(folder: string, { only, without = [] }: Selection): string[] {
  const errors: Record<'context' | 'limit' | 'compaction', [string, number][]> = {
    context: [],
    limit: [],
    compaction: [],
  };
  let unfulfilled = 0;
  for (const { file, repo } of indexSchema.parse(jsonIn(folder, 'index.json'))) {
    if (!(only?.includes(repo) ?? true) || without.includes(repo)) continue;
    const { gauges, compactions } = gaugesIn(textIn(folder, file));
    for (const [name, readings] of gauges) {
      for (const [index, { at, usedPercent, trend }] of readings.entries()) {
        const [run, rate, forecast] = [runAfter(readings, index), rateOf(trend), forecastOf(trend, at)];
        const later = run.find((reading) => reading.at >= at + AHEAD_MS);
        if (rate && later && later.usedPercent >= usedPercent) {
          const error = usedPercent + rate * (later.at - at) - later.usedPercent;
          errors[name === CONTEXT_GAUGE ? 'context' : 'limit'].push([file, error]);
        }
        if (name !== CONTEXT_GAUGE || !forecast) continue;
        const compactedAt = compactions.find((time) => time >= at && time <= (run.at(-1)?.at ?? at) + REST_MS);
        if (compactedAt) errors.compaction.push([file, (forecast.fullAt - compactedAt) / MINUTE]);
        else unfulfilled++;
      }
    }
  }
  return [
    'Forecasts, made at every request, where the agent went on working:',
    spread('Context used in 10 minutes', errors.context, 'points'),
    spread('Usage limit used in 10 minutes', errors.limit, 'points'),
    spread('Time of the next compaction', errors.compaction, 'minutes'),
    `  After ${unfulfilled} more forecasts of a compaction, the agent came to rest first`,
  ];
}

/** Costs are compared on every session. Forecasts are scored on those selected. */
export async function report(dataDir: string, selection: Selection): Promise<string> {
  const folder = join(dataDir, 'real-sessions');
  return [...(await costs(folder)), ...forecasts(folder, selection)].join('\n');
}
