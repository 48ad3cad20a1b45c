import type { Alert } from '../domain/alert.ts';
import type { Fetcher } from '../fetching.ts';
import type { Notifier } from './notifier.ts';

/** One way to reach people. Both methods throw a `DeliveryError`. */
export interface Channel {
  send: Notifier['send'];
  ignores?: Notifier['ignores'];
  /** Tries the channel without alerting anybody, and says what that showed. */
  probe(fetcher: Fetcher): Promise<string>;
}

export type Transition = 'trigger' | 'acknowledge' | 'resolve';

/** For receivers that keep one record per incident: a second trigger under the same key updates it. */
export function transitionOf({ event, notice }: Alert): Transition {
  // Nothing would ever close a record that a notice opened.
  if (notice) return 'resolve';
  return event === 'update' || event === 'repeat' ? 'trigger' : event;
}

/** No incident has this id, so resolving it closes nothing. */
export const PROBE_KEY = 'progress-tracker-check';
