import { expect, it } from 'vitest';
import { judgeCaps, judgeDatabaseSize } from '../../../src/check/allowances.ts';
import { DAY, HOUR, MINUTE } from '../../../src/domain/duration.ts';
import { T0 } from '../../support/alerts.ts';

const spent = (hours, counts) => ({
  since: T0,
  until: T0 + hours * HOUR,
  objectRows: 0,
  objectRequests: 0,
  d1Rows: 0,
  ...counts,
});
const judged = (spendings, plan = undefined, stalled = false) =>
  judgeCaps(spendings, plan, stalled, spendings[0].until);

it("names the cap that the relays' rate will spend, and when", () => {
  const relay = spent(2, { objectRows: 12_500, objectRequests: 4000 });
  expect(judged([relay, relay], 'free')).toMatchObject([
    {
      status: 'warning',
      detail: expect.stringMatching(/25% .* 100,000 Durable Object rows written.* stop at 08:00 UTC/),
    },
  ]);
});

it.each([
  ['a rate that lasts the day', [spent(12, { objectRows: 45_000 })], undefined],
  ['a busy first minute', [spent(MINUTE / HOUR, { objectRows: 500 })], undefined],
  ['the paid plan', [spent(2, { objectRows: 90_000 })], 'paid'],
  ['use that the Free plan would have refused', [spent(2, { objectRows: 200_000, d1Rows: 90_000 })], undefined],
])('says nothing of %s', (_, spendings, plan) => {
  expect(judged(spendings, plan)).toEqual([]);
});

it('blames the cap for stopped ticks only when it is near, and only that day', () => {
  const near = [spent(7, { objectRows: 97_000 })];
  expect(judged(near, undefined, true)).toMatchObject([
    { status: 'failed', detail: expect.stringContaining('is spent') },
  ]);
  expect(judged([spent(20, { objectRows: 9000 })], undefined, true)).toEqual([]);
  expect(judgeCaps(near, undefined, true, T0 + DAY)).toEqual([]);
});

it.each([
  [390e6, undefined, undefined],
  [410e6, undefined, /410 MB.*Free plan is 500 MB. When it is full.*"plan": "paid"/],
  [410e6, 'free', /Above 450 MB/],
  [410e6, 'paid', undefined],
  [2e9, undefined, undefined],
  [8.2e9, undefined, /8.2 GB.*paid plan is 10 GB. Above 9 GB/],
])('judges a database of %d bytes on the plan %s', (bytes, plan, words) => {
  expect(judgeDatabaseSize(bytes, plan).map(({ detail }) => detail)).toEqual(
    words ? [expect.stringMatching(words)] : [],
  );
});
