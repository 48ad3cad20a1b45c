import * as z from 'zod';

/** An agent's tokens, and what they would cost through the API. The tracker's own model spend is kept apart. */
export const usageSchema = z
  .object({
    /** Without cached tokens. */
    inputTokens: z.number(),
    outputTokens: z.number(),
    cacheWriteTokens: z.number(),
    cacheReadTokens: z.number(),
    /** Null where a price is not known. */
    costUsd: z.number().nullable(),
  })
  .meta({ id: 'Usage' });
export type Usage = z.infer<typeof usageSchema>;

/** One request's tokens. `cacheWriteHourTokens` are those of its cache writes that are kept for an hour. */
export type Tokens = Partial<Omit<Usage, 'costUsd'>> & { cacheWriteHourTokens?: number };

/** How much is used of something that runs out: the context, or one of an account's usage limits. */
export const gaugeSchema = z.object({
  /** `context`, or a limit's name such as "5h limit". */
  name: z.string().max(60),
  usedPercent: z.number(),
  resetAt: z.number().optional(),
});
export type Gauge = z.infer<typeof gaugeSchema>;

export const CONTEXT_GAUGE = 'context';

/** Tokens that have not been told of before, and the gauges as they stood afterwards. */
export const spentSchema = z.object({ at: z.number(), usage: usageSchema, gauges: z.array(gaugeSchema).optional() });
export type Spent = z.infer<typeof spentSchema>;

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, cacheWriteTokens: 0, cacheReadTokens: 0, costUsd: 0 };

/** With `sign` -1, the difference. */
export function plusUsage(a: Usage, b: Usage, sign = 1): Usage {
  return {
    inputTokens: a.inputTokens + sign * b.inputTokens,
    outputTokens: a.outputTokens + sign * b.outputTokens,
    cacheWriteTokens: a.cacheWriteTokens + sign * b.cacheWriteTokens,
    cacheReadTokens: a.cacheReadTokens + sign * b.cacheReadTokens,
    costUsd: a.costUsd === null || b.costUsd === null ? null : a.costUsd + sign * b.costUsd,
  };
}

export function tokensIn(usage: Usage): number {
  return usage.inputTokens + usage.outputTokens + usage.cacheWriteTokens + usage.cacheReadTokens;
}

/** US dollars at the API's list price on the day of `at`, or null where the model's price is not known. */
export type PriceOf = (model: string, tokens: Tokens, at: number) => number | null;
