import type { Finding } from '../../domain/analysis.ts';
import { confidenceOf, describeStep } from './report.ts';
import type { StepEvidence } from './stretch.ts';

/** An attempt is a fix and a check, so the error is current while it is among this many last steps. */
const ATTEMPT_LENGTH = 3;

/** Attempts keep meeting one error, and nothing is learnt in between. */
export function detectSameError({ stretch, thresholds, tuning, window }: StepEvidence): Finding | undefined {
  const traces = stretch.map(({ trace }) => trace);
  const last = traces.slice(-ATTEMPT_LENGTH).findLast(({ error }) => error !== undefined);
  if (!last) return undefined;
  // A change that kept failing has been made another way.
  const since = stretch.slice(traces.indexOf(last));
  if (last.changes && since.some(({ gain, trace }) => gain === 'changed' && trace.changes === last.changes))
    return undefined;
  // Only what came after the failing command last passed counts.
  const open = traces.slice(traces.findLastIndex(({ act, error }) => act === last.act && error === undefined) + 1);
  const failures = open.filter(({ error }) => error === last.error);
  const count = failures.length;
  const unchanged = open
    .slice(-thresholds.loopThreshold)
    .every(({ act, error }) => act === last.act && error === last.error);
  const needed = Math.min(thresholds.errorLoopThreshold, unchanged ? thresholds.loopThreshold : tuning.attempts);
  if (count < needed) return undefined;
  const error = window.errors.find(({ id }) => id === last.error);
  const attempts = failures.every(({ act }) => act === last.act) ? 'The same step' : 'Different attempts';
  return {
    condition: 'error_loop',
    confidence: confidenceOf(75, count - needed),
    reason: `${attempts} met the same error ${count} times`,
    evidence: [describeStep({ action: error?.action, output: error?.line })],
    subject: error?.action,
    result: error?.line || undefined,
    count,
  };
}
