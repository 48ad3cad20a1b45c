import type { Finding } from '../../domain/analysis.ts';
import type { Step } from '../../domain/observation.ts';
import { TUNING, type Tuning } from '../../record/steps/gain.ts';
import { type StepWindow, tracesSincePrompt } from '../../record/steps/window.ts';
import { detectCycle } from './cycle.ts';
import { detectEditAndRevert } from './edit-revert.ts';
import { detectMinimalReplies } from './minimal-replies.ts';
import { detectNothingNew } from './nothing-new.ts';
import { detectRefrain } from './refrain.ts';
import { detectFailingMore, detectReopened } from './regression.ts';
import { detectSameError } from './same-error.ts';
import { type DetectionContext, type StepEvidence, stretchOf } from './stretch.ts';
import { detectTalk } from './talk.ts';
import { detectEndlessWait, isWaiting } from './waiting.ts';

export { recordStep } from '../../record/steps/record.ts';
export { newStepWindow, notePrompt, type StepWindow } from '../../record/steps/window.ts';
export { detectInTaskStates } from './oscillation.ts';
export { detectInText } from './refrain.ts';
export { detectInMessages } from './same-message.ts';
export type { DetectionContext } from './stretch.ts';

type Detector = (evidence: StepEvidence) => Finding | undefined;

/** In each list the first to fire wins, so the more specific come first. */
const ALWAYS: Detector[] = [detectRefrain, detectFailingMore, detectReopened, detectTalk];
const WHILE_WORKING: Detector[] = [...ALWAYS, detectEditAndRevert, detectSameError, detectCycle, detectNothingNew];
const WHILE_WAITING: Detector[] = [...ALWAYS, detectEndlessWait];

/** Judges the steps by whether the agent is still learning anything from them. */
export function detectInSteps(
  whole: StepWindow,
  context: DetectionContext,
  tuning: Tuning = TUNING,
): Finding | undefined {
  const minimal = detectMinimalReplies(whole);
  if (minimal) return minimal;
  const window = { ...whole, traces: tracesSincePrompt(whole) };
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
