import { MINUTE, SECOND } from '../../domain/duration.ts';
import type { FailureCondition } from '../../reading/failure.ts';
import type { Detector } from './evidence.ts';

/** Earlier tries are the ordinary hiccups of an API. */
const FAILING_FROM_ATTEMPT = 3;
/** Where the count is not shown, or a narrow screen cuts it off, it is taken to be reached in this time. */
const UNCOUNTED_RETRIES_MS = 25 * SECOND;

export const FAILURE_REASONS: Record<FailureCondition, string> = {
  auth: 'It is not signed in, or the model provider refused its credentials',
  quota: 'Its credit or quota is used up',
  rate_limited: 'It has hit a rate or usage limit',
  context_full: 'Its context is full',
  api_errors: "The model's API keeps failing",
};

/** The CLI's own report that the model's API has failed. */
export const detectApiFailure: Detector = ({ memory: { output }, clock, thresholds, hasPassed }) => {
  const { failure, busy } = output.signs;
  if (!failure) return undefined;
  const { condition, text, selfRecovering, attempt } = failure;
  const { failureSince: since = clock.now } = output;
  const resetAt = condition === 'rate_limited' ? output.resetAt : undefined;
  const longWait = resetAt !== undefined && resetAt - since > MINUTE;
  const retrying = selfRecovering && (busy || attempt !== undefined);
  const patience = Math.min(thresholds.hungThreshold, attempt ? Number.POSITIVE_INFINITY : UNCOUNTED_RETRIES_MS);
  if (retrying && !longWait && (attempt ?? 0) < FAILING_FROM_ATTEMPT && !hasPassed(since, patience)) {
    return { condition: 'working', confidence: 80, reason: 'It is retrying a request to the model', evidence: [text] };
  }
  const confidence = output.source === 'cli' ? 95 : 75;
  const reason = FAILURE_REASONS[condition];
  return {
    condition,
    confidence,
    reason,
    evidence: [text],
    subject: text,
    count: attempt,
    resetAt,
    selfRecovering,
    since,
  };
};
