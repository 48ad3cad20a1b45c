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
