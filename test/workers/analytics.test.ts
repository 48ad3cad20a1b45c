import { env } from 'cloudflare:workers';
import { beforeEach, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../src/domain/duration.ts';
import { analyticsSchema, readAnalytics } from '../../src/history/analytics.ts';
import { markFalseAlarm } from '../../src/history/incidents.ts';
import { rollUp } from '../../src/history/rollups/write.ts';
import { writeHistory } from '../../src/history/write.ts';
import { T0 } from '../support/alerts.ts';
import { freshDatabase } from '../support/d1.ts';
import { call, delivery, incident, resolved, span } from '../support/history-records.ts';

const db = env.DB;

beforeEach(() => freshDatabase(T0));

const window = { since: T0, until: T0 + DAY };

it('clips spans to the window and the present, and splits them between buckets', async () => {
  await writeHistory(db, [
    span(T0 - 2 * DAY, T0 - DAY),
    span(T0 - DAY, T0 + 90 * MINUTE),
    span(T0 + 90 * MINUTE, null, { condition: 'error_loop', status: 'error_loop' }),
    span(T0, T0 + HOUR, { relay: 'lab', condition: 'done', status: 'idle' }),
  ]);
  const result = await readAnalytics(db, { since: T0 + 15 * MINUTE, until: T0 + 4 * HOUR }, T0 + 160 * MINUTE);
  const minutes = ({ time }) => [time.workingMs, time.stuckMs, time.restingMs].map((ms) => ms / MINUTE);
  expect(result.buckets.map(minutes)).toEqual([
    [45, 0, 45],
    [30, 30, 0],
    [0, 40, 0],
    [0, 0, 0],
  ]);
  expect(result.relays.map(minutes)).toEqual([
    [0, 0, 45],
    [75, 70, 0],
  ]);
  expect(minutes(result.totals)).toEqual([75, 70, 45]);
});

it('measures incidents, the ladder and false alarms, leaving merged incidents out', async () => {
  const tried = (...steps) => ({ tried: steps.map((step) => ({ at: T0, step, text: '' })) });
  const opened = (minutes) => ({ openedAt: T0 + minutes * MINUTE });
  await writeHistory(db, [
    incident({
      id: 'a',
      ...opened(1),
      ...tried('remind', 'remind'),
      ...resolved(T0 + 3 * MINUTE, { endedBy: 'remind' }),
    }),
    incident({
      id: 'b',
      ...opened(2),
      ...tried('remind', 'restart'),
      escalatedAt: T0,
      ...resolved(T0 + 12 * MINUTE, { endedBy: 'restart' }),
    }),
    incident({
      id: 'c',
      ...opened(9),
      relay: 'lab',
      condition: 'loop',
      escalatedAt: T0,
      ...resolved(T0 + HOUR, { resolution: 'closed' }),
    }),
    incident({ id: 'd', ...opened(0), condition: 'manual', escalatedAt: T0 }),
    incident({ id: 'merged', ...tried('remind'), escalatedAt: T0, ...resolved(T0 + HOUR, { resolution: 'merged' }) }),
    ...['b', 'c'].map((id) => delivery({ id, incidentId: id })),
    delivery({ id: 'd', incidentId: 'd', outcome: 'failed' }),
    incident({ id: 'later', openedAt: T0 + DAY }),
  ]);
  for (const id of ['a', 'c']) await markFalseAlarm(db, id, true);
  const result = analyticsSchema.parse(await readAnalytics(db, window, T0 + 2 * DAY));
  expect(result.totals).toMatchObject({
    incidents: 4,
    alerts: 2,
    undelivered: 1,
    falseAlarmShare: 1 / 2,
    byCondition: [
      { condition: 'idle', count: 2 },
      { condition: 'loop', count: 1 },
      { condition: 'manual', count: 1 },
    ],
    timeToDetect: { count: 3, meanMs: 4 * MINUTE, medianMs: 2 * MINUTE, p90Ms: 9 * MINUTE },
    timeToRecover: { count: 2, medianMs: 6 * MINUTE },
  });
  expect(result.totals.ladder.map(Object.values)).toEqual([
    ['remind', 2, 1],
    ['interrupt', 0, 0],
    ['escalate', 0, 0],
    ['restart', 1, 1],
  ]);
  const { totals } = await readAnalytics(db, { ...window, relay: 'lab' }, T0 + 2 * DAY);
  expect(totals).toMatchObject({ incidents: 1, falseAlarmShare: 1, timeToRecover: { count: 0, medianMs: null } });
  expect(result.relays[0]).toEqual({ relay: 'lab', ...totals });
});

it('gives percentiles that hold, across hours that are rolled up', async () => {
  const at = (n) => T0 + n * 9 * HOUR;
  const opened = [60, 312, 320, 330].map((s, n) => incident({ id: `${n}`, since: at(n) - s * 1000, openedAt: at(n) }));
  await writeHistory(db, opened);
  await rollUp(db, T0 + 2 * DAY, 20);
  const { totals } = await readAnalytics(db, { since: T0 }, T0 + 2 * DAY);
  expect(totals.timeToDetect).toEqual({ count: 4, meanMs: 255_500, medianMs: 316_000, p90Ms: 330_000 });
});

it.each([
  ['America/Los_Angeles', 8 * HOUR],
  ['Asia/Kathmandu', 18 * HOUR + 15 * MINUTE],
])('begins days at midnight in %s', async (timeZone, midnight) => {
  await writeHistory(db, [span(T0 + midnight - MINUTE, T0 + midnight + 2 * MINUTE)]);
  await rollUp(db, T0 + DAY + HOUR, 20);
  const { buckets } = await readAnalytics(db, { ...window, bucket: 'day', timeZone }, T0 + DAY + HOUR);
  expect(buckets.map(({ start, time }) => [start - T0, time.workingMs])).toEqual([
    [midnight - DAY, MINUTE],
    [midnight, 2 * MINUTE],
  ]);
});

it('adds up model use, and counts the calls it cannot price', async () => {
  await writeHistory(db, [
    call({ id: 'a', costUsd: 0.25 }),
    call({ id: 'b' }),
    call({ id: 'c', at: T0 + DAY, costUsd: 0.5 }),
  ]);
  const { totals, buckets } = await readAnalytics(db, { since: T0, bucket: 'day' }, T0 + 2 * DAY);
  expect(totals.model).toEqual({ calls: 3, inputTokens: 3000, outputTokens: 300, costUsd: 0.75, unpricedCalls: 1 });
  expect(buckets.map(({ start, model }) => [start, model.costUsd])).toEqual([
    [T0, 0.25],
    [T0 + DAY, 0.5],
  ]);
});

it('refuses a window that is backwards or has too many buckets', async () => {
  await expect(readAnalytics(db, { since: T0, until: T0 }, T0)).rejects.toThrow('before "until"');
  await expect(readAnalytics(db, { since: T0 - 90 * DAY, bucket: 'hour' }, T0)).rejects.toThrow('use daily buckets');
});
