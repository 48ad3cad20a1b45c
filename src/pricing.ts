import type { Provider } from '@pydantic/genai-prices';
import type { PriceOf } from './domain/usage.ts';

/** The price list is large, so it is not run until something is to be priced. */
export async function loadPricing(): Promise<PriceOf> {
  const { calcPrice } = await import('@pydantic/genai-prices');
  // Searching the list for a model costs more than pricing its tokens.
  const found = new Map<string, Provider>();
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
    const price = calcPrice(usage, model, { timestamp: new Date(at), provider: found.get(model) });
    if (price && !found.has(model)) found.set(model, { ...price.provider, models: [price.model] });
    return price?.total_price ?? null;
  };
}
