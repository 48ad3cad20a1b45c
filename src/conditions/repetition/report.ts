import type { Finding } from '../../domain/analysis.ts';
import type { Step } from '../../domain/observation.ts';
import type { Trace } from '../../record/steps/window.ts';
import type { StepEvidence } from './stretch.ts';

/** The confidence of a finding whose outputs could not be seen. */
const SUSPECTED = 55;

export function describeStep({ say, action, output }: Step): string {
  const what = action ?? say ?? '(no action)';
  return output ? `${what} → ${output}` : what;
}

/** Confidence starts at `base` and grows with each repeat beyond what was needed. */
export function confidenceOf(base: number, surplus: number): number {
  return Math.min(95, base + 5 * surplus);
}

export function isHidden(steps: Trace[]): boolean {
  return steps.every(({ out }) => out === undefined);
}

/** A `loop` finding about `steps`, which quotes the latest of them. */
export function loopFinding(
  { window }: StepEvidence,
  steps: Trace[],
  { reason, count, confidence }: Pick<Finding, 'reason' | 'count' | 'confidence'>,
): Finding {
  const worked = window.recent.filter((step) => step.action ?? step.output).slice(-steps.length);
  const last = worked.at(-1);
  const hidden = isHidden(steps);
  return {
    condition: 'loop',
    confidence: hidden ? SUSPECTED : confidence,
    reason: hidden ? `${reason}, with no output to be seen` : reason,
    evidence: [...new Set(worked.map(describeStep))],
    subject: last?.action ?? last?.say,
    result: last?.output,
    count,
  };
}
