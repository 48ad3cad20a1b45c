import { expect, it } from 'vitest';
import { METERS, monthlyBill } from '../../../bench/fleet/prices.ts';
import { plainModelCalls } from '../../../bench/fleet/scenarios/latency.ts';

it("does not charge the plain design for the tracker's own extra polls", () => {
  const pollsAt = (...seconds) => seconds.map((second) => ({ at: second * 1000, idleAgents: second > 0 ? 2 : 0 }));
  expect(plainModelCalls(pollsAt(0, 30, 60, 90))).toBe(6);
  expect(plainModelCalls(pollsAt(0, 30, 45, 46, 65, 90))).toBe(6);
});

it('bills what is over each allowance in whole millions', () => {
  const ticks = 100 * 2880;
  const none = Object.fromEntries(METERS.map((meter) => [meter, 0]));
  const daily = { ...none, objectRequests: 1.5 * ticks, objectSeconds: 2 * ticks, objectRowsWritten: 2 * ticks };
  expect(monthlyBill(daily)).toBeCloseTo(5 + 12 * 0.15 + 2 * 12.5);
  expect(monthlyBill({ ...daily, objectRowsWritten: 51 * ticks })).toBeCloseTo(31.8 + 391);
  expect(monthlyBill({ ...daily, workerRequests: 400_000 }, { d1: 9e9, objects: 1e9 })).toBeCloseTo(31.8 + 0.6 + 3);
  expect(monthlyBill({ ...none, objectRowsWritten: 100_000 })).toBe(0);
});
