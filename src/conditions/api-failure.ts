import { MINUTE, SECOND } from '../domain/duration.ts';
import type { FailureCondition } from '../reading/failure.ts';
import type { Detector } from './condition.ts';

/** Earlier tries are the ordinary hiccups of an API. */
const FAILING_FROM_ATTEMPT = 3;
/** Where the count is not shown, or a narrow screen cuts it off, it is taken to be reached in this time. */
const UNCOUNTED_RETRIES_MS = 25 * SECOND;

/** The CLI's own report that the model's API has failed in this way, as an error or as a menu. */
export function detectFailure(condition: FailureCondition, reason: string): Detector {
  return ({ failure, dialog, api }, { thresholds, hasPassed }) => {
    if (dialog && !failure) {
      const { kind, text, confidence, resetAt, since } = dialog;
      return kind === condition
        ? { confidence, reason, evidence: text.split('\n'), subject: text, resetAt, since }
        : undefined;
    }
    if (failure?.condition !== condition) return undefined;
    const { text, confidence, selfRecovering, retrying, attempt, since } = failure;
    const resetAt = condition === 'rate_limited' ? failure.resetAt : undefined;
    const longWait = resetAt !== undefined && resetAt - since > MINUTE;
    const patience = Math.min(thresholds.hungThreshold, attempt ? Infinity : UNCOUNTED_RETRIES_MS);
    if (retrying && !longWait && (attempt ?? 0) < FAILING_FROM_ATTEMPT && !hasPassed(since, patience)) return undefined;
    const count = attempt ?? (api.failedTurns || undefined);
    return { confidence, reason, evidence: [text], subject: text, count, resetAt, selfRecovering, since };
  };
}
