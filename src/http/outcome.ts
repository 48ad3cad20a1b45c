import type { ActionRecord } from '../domain/history.ts';
import { RefusalError } from './errors.ts';

/** A command that was not carried out is an error to whoever gave it, though it is on record like any other. */
export function commandRefusal({ type, outcome, detail }: ActionRecord): RefusalError | undefined {
  const why = detail ? `: ${detail}` : '.';
  if (outcome === 'skipped') return new RefusalError(409, outcome, `The ${type} command was skipped${why}`);
  if (outcome === 'failed') return new RefusalError(502, outcome, `The ${type} command failed${why}`);
  return undefined;
}
