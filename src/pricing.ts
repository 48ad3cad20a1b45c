import type { PriceOf } from './domain/usage.ts';

/** The price list is large, so it is not run until something is to be priced. */
export async function loadPricing(): Promise<PriceOf> {
  const { calcPrice } = await import('@pydantic/genai-prices');
  return (model, tokens, at) => {
    const { inputTokens = 0, outputTokens = 0, cacheReadTokens = 0, cacheWriteTokens = 0 } = tokens;
    const usage = {
      // The list counts cached tokens as input too.
      input_tokens: inputTokens + cacheReadTokens + cacheWriteTokens,
      output_tokens: outputTokens,
      cache_read_tokens: cacheReadTokens,
      cache_write_tokens: cacheWriteTokens,
      cache_write_1h_tokens: Math.min(tokens.cacheWriteHourTokens ?? 0, cacheWriteTokens),
    };
    return calcPrice(usage, model, { timestamp: new Date(at) })?.total_price ?? null;
  };
}
