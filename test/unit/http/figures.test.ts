import { expect, it } from 'vitest';
import { durationsOf } from '../../../src/history/durations.ts';
import { Headlines } from '../../../src/http/dashboard/parts/figures.tsx';

it.each([
  [[60_000, 312_000, 320_000, 330_000], '90% within 5m 30s'],
  [[3_630_400], '90% within 1h 1m'],
])('never rounds the 90th percentile of %j down', async (samples, words) => {
  const none = { time: {}, timeToRecover: durationsOf(), model: { calls: 0, costUsd: 0 } };
  const totals = { ...none, incidents: 4, alerts: 1, undelivered: 2, timeToDetect: durationsOf(samples) };
  const page = String(await Headlines({ totals }));
  expect(page).toContain(`${words}<`);
  expect(page).toContain('1 reached a person, 2 undelivered');
});
