/** What Cloudflare meters, over one day. */
export interface Usage {
  /** Alarms and calls. */
  objectRequests: number;
  /** Time for which an object was awake. */
  objectSeconds: number;
  objectRowsWritten: number;
  objectRowsRead: number;
  d1RowsWritten: number;
  d1RowsRead: number;
}

const DAYS = 30;
const MILLION = 1e6;
const OBJECT_GB = 0.128;
const PAID_PLAN_USD = 5;

/** Cloudflare's prices as of December 2026: what is free each day, what the paid plan includes, and the rest. */
const TARIFF: Record<keyof Usage, { freeDaily: number; included: number; usdPerMillion: number; unit?: number }> = {
  objectRequests: { freeDaily: 100_000, included: MILLION, usdPerMillion: 0.15 },
  objectSeconds: { freeDaily: 13_000, included: 400_000, usdPerMillion: 12.5, unit: OBJECT_GB },
  objectRowsWritten: { freeDaily: 100_000, included: 50 * MILLION, usdPerMillion: 1 },
  objectRowsRead: { freeDaily: 5 * MILLION, included: 25_000 * MILLION, usdPerMillion: 0.001 },
  d1RowsWritten: { freeDaily: 100_000, included: 50 * MILLION, usdPerMillion: 1 },
  d1RowsRead: { freeDaily: 5 * MILLION, included: 25_000 * MILLION, usdPerMillion: 0.001 },
};

export const METERS = Object.keys(TARIFF) as (keyof Usage)[];

/** The largest share that the usage takes of any of the Free plan's daily allowances. */
export function shareOfFree(daily: Usage): number {
  return Math.max(...METERS.map((meter) => (daily[meter] * (TARIFF[meter].unit ?? 1)) / TARIFF[meter].freeDaily));
}

/** US dollars for 30 days. What is over an allowance is billed in whole millions. */
export function monthlyBill(daily: Usage): number {
  if (shareOfFree(daily) <= 1) return 0;
  return METERS.reduce((bill, meter) => {
    const { included, usdPerMillion, unit = 1 } = TARIFF[meter];
    return bill + Math.ceil(Math.max(0, daily[meter] * unit * DAYS - included) / MILLION) * usdPerMillion;
  }, PAID_PLAN_USD);
}
