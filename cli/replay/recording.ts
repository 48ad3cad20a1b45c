import type { Observation } from '../../src/domain/observation.ts';
import type { ModelRequest } from '../../src/reading/usage/format.ts';

/** What a recording shows at one moment, `at` milliseconds from its start. */
export interface Sample {
  at: number;
  seen: Partial<Omit<Observation, 'name'>>;
}

export interface Recording {
  /** A case's own id. A file has none. */
  id?: string;
  /** When it began, in Unix milliseconds. */
  startedAt: number;
  /** False when its samples have an order but no times. */
  timed: boolean;
  /** What could not be read of it. */
  warning?: string;
  /** The model requests that it tells of. */
  requests?: ModelRequest[];
  samples: (pollInterval: number) => Iterable<Sample> | AsyncIterable<Sample>;
}

/** A file that cannot be replayed. The message says why. */
export class RecordingError extends Error {}

/** The start given to a recording that does not say when it was made. */
export const UNDATED = Date.UTC(2026, 0, 1);

/** A longer recording is refused: it has a wrong time in it, or would take hours. */
const MAX_POLLS = 200_000;

/** Every poll within a recording of this length, and its end. */
function pollTimes(length: number, pollInterval: number): number[] {
  const polls = Math.max(0, Math.ceil(length / pollInterval) - 1);
  if (polls > MAX_POLLS) {
    throw new RecordingError(`it spans more than ${MAX_POLLS} polls; check its times, or raise pollInterval`);
  }
  return [...Array.from({ length: polls }, (_, index) => (index + 1) * pollInterval), length];
}

/** For each poll, the items that have arrived since the last. Items are in order of `at`, from the recording's start. */
export function* byPoll<Item extends { at: number }>(
  items: readonly Item[],
  pollInterval: number,
  length = items.at(-1)?.at ?? 0,
): Generator<{ at: number; items: Item[] }> {
  let next = 0;
  for (const at of pollTimes(length, pollInterval)) {
    const first = next;
    while ((items[next]?.at ?? Number.POSITIVE_INFINITY) <= at) next++;
    yield { at, items: items.slice(first, next) };
  }
}
