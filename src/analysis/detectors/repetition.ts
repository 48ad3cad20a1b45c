import { detectInMessages, detectInSteps, detectInTaskStates } from '../../conditions/repetition/index.ts';
import type { Detector } from './evidence.ts';
import { HIDDEN, HIDDEN_CONFIDENCE } from './hidden-steps.ts';
import { detectRepeatedError, detectRepeatedLine } from './log-repeats.ts';

const POLLING =
  /\b(?:still (?!fail|miss|get|see|try|hit)\w+ing|in progress|under ?way|wait(?:ing)?|poll(?:ing)?|(?:not|\w+n't) (?:\w+ )?yet)\b/i;

const detectInWindow: Detector = (evidence) => {
  const { steps, output, lastStepAt = 0, turn } = evidence.memory;
  const finding = detectInSteps(steps, evidence);
  if (finding?.condition === 'minimal_replies') return finding;
  // A new instruction gets its chance before the old steps count again.
  if (lastStepAt < (turn.promptAt ?? 0)) return undefined;
  const { hidden } = output;
  if (!hidden) return finding;
  if (!hidden.failed && POLLING.test(hidden.say ?? '')) return undefined;
  if (finding)
    return {
      ...finding,
      confidence: Math.min(finding.confidence, HIDDEN_CONFIDENCE),
      evidence: [...finding.evidence, HIDDEN],
    };
  if (hidden.repeats <= evidence.thresholds.loopThreshold) return undefined;
  return {
    condition: hidden.failed ? 'error_loop' : 'loop',
    confidence: HIDDEN_CONFIDENCE,
    reason: `It has announced ${hidden.repeats} steps in a row in words that it has used before`,
    evidence: [hidden.say ?? '', hidden.action, HIDDEN],
    subject: hidden.action,
    count: hidden.repeats,
  };
};

/** Loops, error loops, regression and minimal replies, wherever they show. */
export const detectRepetition: Detector = (evidence) => {
  const { name, memory, thresholds } = evidence;
  const { lastProgressAt = 0, taskMovedAt = 0 } = memory;
  return (
    memory.output.refrain ??
    detectInWindow(evidence) ??
    detectRepeatedError(evidence) ??
    detectRepeatedLine(evidence) ??
    detectInMessages(name, memory.messages, evidence) ??
    (lastProgressAt > taskMovedAt ? undefined : detectInTaskStates(memory.taskStates, thresholds))
  );
};
