import * as z from 'zod';
import { DAY, HOUR, MINUTE, SECOND } from '../domain/duration.ts';

const UNIT_MS: Record<string, number> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY };
const LONGEST = 3650 * DAY;

/** Milliseconds for "30s", "1h30m" or a number of milliseconds; otherwise what is wrong with it. */
export function parseDuration(value: string | number): { ms: number } | { error: string } {
  const text = String(value).trim().toLowerCase();
  const expected = { error: `expected a duration such as "30s", "5m" or "1h30m", got ${JSON.stringify(value)}` };
  if (text.length > 40) return expected;
  let ms = 0;
  if (/^\d+(\.\d+)?$/.test(text)) {
    ms = Number(text);
    if (ms < 1000) return { error: `${text} is ambiguous: add a unit, as in "${text}s" or "${text}m"` };
  } else {
    const rest = text.replace(/(\d+(?:\.\d+)?) ?(ms|s|m|h|d) ?/g, (_, count: string, unit: string) => {
      ms += Number(count) * (UNIT_MS[unit] ?? 0);
      return '';
    });
    if (rest !== '' || text === '') return expected;
  }
  if (ms < 1 || ms > LONGEST) return { error: `expected a duration above zero and under ten years, got "${text}"` };
  return { ms: Math.round(ms) };
}

export const durationSchema = z
  .union([z.string(), z.number()], { error: 'expected a duration such as "30s", "5m" or "1h30m"' })
  .transform((value, context) => {
    const parsed = parseDuration(value);
    if ('ms' in parsed) return parsed.ms;
    context.issues.push({ code: 'custom', message: parsed.error, input: value });
    return z.NEVER;
  });
