import type { Usage } from './domain/usage.ts';

/** One request's tokens. `cacheWriteHourTokens` are those of its cache writes that are kept for an hour. */
export type Tokens = Partial<Omit<Usage, 'costUsd'>> & { cacheWriteHourTokens?: number };

/** US dollars at the API's list price on the day of `at`, or null where the model's price is not known. */
export type PriceOf = (model: string, tokens: Tokens, at: number) => number | null;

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
