import type { Finding } from '../../domain/analysis.ts';
import type { Step } from '../../domain/observation.ts';
import { detectCycle } from './detectors/cycle.ts';
import { detectEditAndRevert } from './detectors/edit-revert.ts';
import { detectMinimalReplies } from './detectors/minimal-replies.ts';
import { detectNothingNew } from './detectors/nothing-new.ts';
import { detectRefrain } from './detectors/refrain.ts';
import { detectFailingMore, detectReopened } from './detectors/regression.ts';
import { detectSameError } from './detectors/same-error.ts';
import { detectTalk } from './detectors/talk.ts';
import { detectEndlessWait, isWaiting } from './detectors/waiting.ts';
import { TUNING, type Tuning } from './gain.ts';
import { type DetectionContext, type StepEvidence, stretchOf } from './stretch.ts';
import type { StepWindow } from './window.ts';

export { detectInTaskStates } from './detectors/oscillation.ts';
export { detectInText } from './detectors/refrain.ts';
export { detectInMessages } from './detectors/same-message.ts';
export { recordStep } from './record.ts';
export type { DetectionContext } from './stretch.ts';
export { newStepWindow, type StepWindow } from './window.ts';

type Detector = (evidence: StepEvidence) => Finding | undefined;

/** In each list the first to fire wins, so the more specific come first. */
const ALWAYS: Detector[] = [detectRefrain, detectMinimalReplies, detectFailingMore, detectReopened, detectTalk];
const WHILE_WORKING: Detector[] = [...ALWAYS, detectEditAndRevert, detectSameError, detectCycle, detectNothingNew];
const WHILE_WAITING: Detector[] = [...ALWAYS, detectEndlessWait];

/** Judges the steps by whether the agent is still learning anything from them. */
export function detectInSteps(
  window: StepWindow,
  context: DetectionContext,
  tuning: Tuning = TUNING,
): Finding | undefined {
  const evidence = { ...context, window, tuning, stretch: stretchOf(window, context.thresholds, tuning) };
  for (const detect of isWaiting(evidence) ? WHILE_WAITING : WHILE_WORKING) {
    const finding = detect(evidence);
    if (finding) return finding;
  }
  return undefined;
}

/** The last five steps, shortened. */
export function recentSteps(window: StepWindow): Step[] {
  return window.recent;
}

/** The latest distinct errors of the steps still in the window, oldest first. */
export function recentErrors({ errors, traces }: StepWindow): string[] {
  return errors.filter(({ id, line }) => line && traces.some(({ error }) => error === id)).map(({ line }) => line);
}

/** The latest test summary, while it has failures. */
export function failingTests({ testRuns, lastTests }: StepWindow): string | undefined {
  return testRuns.at(-1)?.failed ? lastTests?.line : undefined;
}
