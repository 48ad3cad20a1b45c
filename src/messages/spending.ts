import { MINUTE } from '../domain/duration.ts';
import type { Forecast } from '../domain/forecast.ts';
import { CONTEXT_GAUGE } from '../domain/usage.ts';
import { timeSpent } from './report.ts';

export function forecastWords({ name, usedPercent, fullAt, resetAt }: Forecast, now: number): string {
  const ahead = timeSpent(Math.max(1, Math.round((fullAt - now) / (5 * MINUTE))) * 5 * MINUTE);
  const end = name === CONTEXT_GAUGE ? 'is due for compaction' : 'runs out';
  const reset = resetAt ? ` It resets in ${timeSpent(resetAt - now)}.` : '';
  return `Its ${name} is ${Math.round(usedPercent)}% used, and at this rate ${end} in about ${ahead}.${reset}`;
}
