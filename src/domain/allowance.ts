import * as z from 'zod';

export const planSchema = z.enum(['free', 'paid']);
export type CloudflarePlan = z.infer<typeof planSchema>;

/** About what one relay has used of Cloudflare's daily allowances, between two times of one UTC day. */
export const spendingSchema = z
  .object({
    since: z.number(),
    until: z.number(),
    objectRows: z.number(),
    objectRequests: z.number(),
    d1Rows: z.number(),
  })
  .meta({ id: 'Spending' });
export type Spending = z.infer<typeof spendingSchema>;

/** The Free plan's cap on each of those. Past it, that kind of operation fails until 00:00 UTC. */
export const FREE_DAILY_CAP = 100_000;

/** D1's limit on one database. */
export const DATABASE_BYTES: Record<CloudflarePlan, number> = { free: 500e6, paid: 10e9 };

/** The share of that limit above which the oldest history is deleted. */
export const ROOM_MADE_AT = 0.9;
