import { OperationError } from '../domain/operation-error.ts';
import type { Stretch } from './rollups/stretches.ts';

/** The time asked for, which by default ends now and is `length` long. */
export function windowOf(query: Partial<Stretch>, now: number, length: number): Stretch {
  const until = query.until ?? now;
  const since = query.since ?? Math.max(0, until - length);
  if (since >= 0 && since < until) return { since, until };
  throw new OperationError('bad_request', '"since" must be a time in Unix milliseconds, before "until".');
}
