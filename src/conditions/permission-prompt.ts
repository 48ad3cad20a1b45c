import { CONFIDENT } from '../domain/analysis.ts';
import { MINUTE } from '../domain/duration.ts';
import { isBusy } from '../record/state.ts';
import { awaitedSubagents } from '../record/threads.ts';
import { type ConditionRules, type Detector, NO_ADVICE } from './condition.ts';
import { aMoment, ESCALATE, UNSURE } from './ladder.ts';
import { repetitionIn } from './repeating.ts';

/** No edit or read takes this long, once it is allowed to run. */
const QUICK_CALL_MS = 3 * MINUTE;

const detect: Detector = (record, context) => {
  const { dialog, coverage, main } = record;
  if (dialog?.kind === 'permission' || dialog?.kind === 'loop') {
    if (dialog.kind === 'loop' && repetitionIn(record, context)) return undefined;
    const { text, confidence, since } = dialog;
    const reason =
      dialog.kind === 'loop'
        ? "The CLI's own loop guard is waiting for an answer"
        : 'A dialog is waiting for an answer';
    return { confidence, reason, evidence: text.split('\n'), subject: text, since };
  }
  // In a transcript, an approval looks like a call that is running. A quick call may only be queued behind a slow one.
  const { calls } = awaitedSubagents(record).at(-1) ?? main;
  const [call] = calls;
  if (coverage.dialogs || !call || !calls.every(({ quick }) => quick) || !isBusy(record)) return undefined;
  if (!context.hasPassed(record.activeAt, Math.min(QUICK_CALL_MS, context.thresholds.hungThreshold))) return undefined;
  const reason = 'A call that takes a moment is still open, so it is probably waiting for approval';
  // It is only an inference, and the person is usually about to answer, so it is a label before it is an alert.
  const confidence = context.hasPassed(record.activeAt, context.thresholds.escalationThreshold) ? CONFIDENT : UNSURE;
  return { confidence, reason, evidence: [call.action], subject: call.action, since: record.activeAt };
};

export const permissionPrompt: ConditionRules = {
  status: 'blocked',
  cause: 'person',
  detect,
  ladder: (_, thresholds) => ({ ...ESCALATE, patience: thresholds.dialogThreshold ?? aMoment(thresholds) }),
  words: {
    label: 'Needs permission',
    state: 'waiting for permission',
    meaning: 'a dialog waits for a person to allow or refuse something',
    nextStep: 'Allow or refuse it at its terminal.',
    ...NO_ADVICE,
  },
};
