import { expect, it } from 'vitest';
import { loadPricing } from '../../src/pricing.ts';

const priceOf = await loadPricing();
const at = Date.UTC(2026, 11, 1);

it.each([
  ['inputTokens', 3],
  ['outputTokens', 15],
  ['cacheReadTokens', 0.3],
  ['cacheWriteTokens', 3.75],
])('prices %s apart from the rest', (kind, perMillion) => {
  expect(priceOf('claude-sonnet-4-5', { [kind]: 1000 }, at)).toBeCloseTo(perMillion / 1000, 8);
});

it('prices cache writes that are kept for an hour', () => {
  expect(priceOf('claude-sonnet-4-5', { cacheWriteTokens: 1000, cacheWriteHourTokens: 1000 }, at)).toBeCloseTo(
    0.006,
    8,
  );
});

it('has no price for a model that it does not know', () => {
  expect(priceOf('our-own-model', { inputTokens: 1000 }, at)).toBeNull();
});
