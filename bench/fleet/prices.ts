/** What Cloudflare meters, over one day. */
export interface Usage {
  workerRequests: number;
  /** Alarms and calls. */
  objectRequests: number;
  /** Time for which an object was awake. */
  objectSeconds: number;
  objectRowsWritten: number;
  objectRowsRead: number;
  d1RowsWritten: number;
  d1RowsRead: number;
}

/** Bytes kept. */
export interface Storage {
  d1: number;
  objects: number;
}

const DAYS = 30;
const MILLION = 1e6;
const OBJECT_GB = 0.128;
const PAID_PLAN_USD = 5;
const INCLUDED_GB = 5;
const USD_PER_GB: Storage = { d1: 0.75, objects: 0.2 };

/** Cloudflare's prices as of December 2026: what is free each day, what the paid plan includes, and the rest. */
const TARIFF: Record<keyof Usage, { freeDaily: number; included: number; usdPerMillion: number; unit?: number }> = {
  workerRequests: { freeDaily: 100_000, included: 10 * MILLION, usdPerMillion: 0.3 },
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

/** US dollars for 30 days, by what they pay for. What is over an allowance is billed in whole millions. */
export function monthlyItems(daily: Usage, stored: Storage): Record<string, number> {
  if (shareOfFree(daily) <= 1) return {};
  const metered = METERS.map((meter) => {
    const { included, usdPerMillion, unit = 1 } = TARIFF[meter];
    return [meter, Math.ceil(Math.max(0, daily[meter] * unit * DAYS - included) / MILLION) * usdPerMillion];
  });
  const storage = (store: keyof Storage): number => Math.max(0, stored[store] / 1e9 - INCLUDED_GB) * USD_PER_GB[store];
  return { plan: PAID_PLAN_USD, ...Object.fromEntries(metered), storage: storage('d1') + storage('objects') };
}

export function monthlyBill(daily: Usage, stored: Storage = { d1: 0, objects: 0 }): number {
  return Object.values(monthlyItems(daily, stored)).reduce((bill, usd) => bill + usd, 0);
}
