import type { Finding } from '../../domain/analysis.ts';
import { roundsIn, type Trace } from '../../record/steps/window.ts';
import { confidenceOf, describeStep } from './report.ts';
import { type Judged, type StepEvidence, stretchOf } from './stretch.ts';

/** An attempt is a fix and a check, so the error is current while it is among this many last steps. */
const ATTEMPT_LENGTH = 3;
const CLOSER_LOOK_PERCENT = 10;

/** One command, or changes to one file. */
function isSameAim(one: Trace, other: Trace): boolean {
  return one.act === other.act || (Boolean(one.changes) && one.changes === other.changes);
}

/**
 * The steps since the failing step last passed or taught something. Reading a file between two tries does not part
 * them, but more work does: a check may fail for an old reason all through a healthy task.
 */
function attemptsAt(last: Trace, steps: Judged[]): Judged[] {
  let between = 0;
  let learned = false;
  const start = steps.findLastIndex(({ trace, gain }) => {
    if (isSameAim(trace, last)) {
      between = 0;
      return trace.error === undefined || gain === 'learned';
    }
    learned ||= gain === 'learned';
    return ++between > ATTEMPT_LENGTH && learned;
  });
  return steps.slice(Math.max(0, start));
}

/** Attempts keep meeting one error, and none of them teaches anything. */
export function detectSameError({ stretch, thresholds, tuning, window }: StepEvidence): Finding | undefined {
  const last = stretch.slice(-ATTEMPT_LENGTH).findLast(({ trace }) => trace.error !== undefined)?.trace;
  if (!last) return undefined;
  const open = attemptsAt(last, stretchOf(window, thresholds, tuning, true));
  const recent = new Set(stretch.map(({ trace }) => trace));
  // Another command that shows more of the failure, as with `-v`, is a closer look rather than another attempt.
  const isAttempt = (trace: Trace): boolean =>
    isSameAim(trace, last) || (recent.has(trace) && (trace.newError === true || trace.newOut < CLOSER_LOOK_PERCENT));
  const failures = open.map(({ trace }) => trace).filter((trace) => trace.error === last.error && isAttempt(trace));
  const count = roundsIn(failures);
  const unchanged = open
    .slice(-thresholds.loopThreshold)
    .every(({ trace }) => trace.act === last.act && trace.error === last.error);
  // A new fix before each try is ordinary debugging for longer.
  const fixing = open.some(({ gain }, index) => index > 0 && gain === 'changed');
  const allowed = unchanged ? thresholds.loopThreshold : tuning.attempts + Number(fixing);
  const needed = Math.min(thresholds.errorLoopThreshold, allowed);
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
