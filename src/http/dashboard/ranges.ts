import { DAY, HOUR } from '../../domain/duration.ts';

export const RANGES = {
  '1h': HOUR,
  '6h': 6 * HOUR,
  '12h': 12 * HOUR,
  '24h': DAY,
  '7d': 7 * DAY,
  '30d': 30 * DAY,
  '90d': 90 * DAY,
};
export type Range = keyof typeof RANGES;

export const TIMELINE_RANGES: Range[] = ['1h', '6h', '24h', '7d'];
export const HISTORY_RANGES: Range[] = ['24h', '7d', '30d', '90d'];

export function rangeAmong(choices: Range[], text: string | undefined): Range | undefined {
  return choices.find((choice) => choice === text);
}
