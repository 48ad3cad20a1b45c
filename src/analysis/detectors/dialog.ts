import { recentSteps } from '../../conditions/repetition/index.ts';
import { FAILURE_REASONS } from './api-failure.ts';
import type { Detector } from './evidence.ts';
import { HIDDEN, HIDDEN_CONFIDENCE } from './hidden-steps.ts';
import { detectRepetition } from './repetition.ts';

/** Where a repeated call's results are hidden, nothing speaks against the guard. */
const detectHiddenRepeat: Detector = ({ memory: { output, steps } }) => {
  const subject = output.hidden?.action;
  const [before, last] = recentSteps(steps)
    .filter(({ action }) => action)
    .slice(-2);
  if (!subject || !last || last.action !== before?.action) return undefined;
  const reason = 'It keeps making the same call';
  return { condition: 'loop', confidence: HIDDEN_CONFIDENCE, reason, evidence: [subject, HIDDEN], subject };
};

/** Nor does anything where the screen has room for only one call, if that was never seen to get another answer. */
const detectUncountedRepeat: Detector = ({ memory: { output, steps } }) => {
  const last = steps.traces.findLast(({ said }) => !said);
  const step = recentSteps(steps).findLast(({ action }) => action);
  if (output.callsInView !== 1 || last?.out === undefined || !step?.action) return undefined;
  if (steps.traces.some(({ act, out }) => act === last.act && out !== last.out)) return undefined;
  return {
    condition: last.error === undefined ? 'loop' : 'error_loop',
    confidence: HIDDEN_CONFIDENCE,
    reason: 'It seems to keep making the same call',
    evidence: [step.action],
    subject: step.action,
    result: step.output,
  };
};

/** A menu or a question that only a person may answer. */
export const detectDialog: Detector = (evidence) => {
  const { signs, source, resetAt } = evidence.memory.output;
  if (!signs.dialog) return undefined;
  const { kind, text } = signs.dialog;
  const finding = { confidence: source === 'cli' ? 95 : 75, evidence: text.split('\n'), subject: text };
  if (kind === 'question') return { ...finding, condition: 'asking', reason: 'It is asking a question in a dialog' };
  if (kind === 'permission')
    return { ...finding, condition: 'permission_prompt', reason: 'A dialog is waiting for an answer' };
  if (kind !== 'loop') return { ...finding, condition: kind, reason: FAILURE_REASONS[kind], resetAt };

  // A CLI's loop guard also stops healthy polling, so the steps must not speak against it. The call that it stopped is one more.
  const loopThreshold = Math.max(2, evidence.thresholds.loopThreshold - 1);
  const loop =
    detectRepetition({ ...evidence, thresholds: { ...evidence.thresholds, loopThreshold } }) ??
    detectHiddenRepeat(evidence) ??
    detectUncountedRepeat(evidence);
  const stopped = "The CLI's own loop guard is waiting for an answer";
  return loop
    ? { ...loop, evidence: [...loop.evidence, stopped] }
    : { ...finding, condition: 'permission_prompt', reason: stopped };
};
