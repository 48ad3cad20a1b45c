import fc from 'fast-check';
import { expect, it } from 'vitest';
import { durationsOf } from '../../../src/history/durations.ts';

it('gives the median and the 90th percentile that sorting would', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(30), { minLength: 1, maxLength: 60, size: 'max' }), (samples) => {
      const sorted = samples.toSorted((a, b) => a - b);
      const middle = (sorted.length - 1) / 2;
      expect(durationsOf([...samples])).toMatchObject({
        medianMs: Math.round((sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2),
        p90Ms: sorted.find((_, index) => (index + 1) * 10 >= sorted.length * 9),
      });
    }),
    { seed: 15, numRuns: 300 },
  );
});
