import { isBusy, sessionEnd } from '../record/state.ts';
import { type ConditionRules, type Detector, NO_ADVICE } from './condition.ts';
import { aMoment, ESCALATE } from './ladder.ts';

const detect: Detector = (record) => {
  const { dialog, ending } = record;
  if (sessionEnd(record)) return undefined;
  if (dialog?.kind === 'question') {
    const { text, confidence, since } = dialog;
    return {
      confidence,
      reason: 'It is asking a question in a dialog',
      evidence: text.split('\n'),
      subject: text,
      since,
    };
  }
  if (ending?.closing !== 'asking' || dialog || isBusy(record)) return undefined;
  const { words, since } = ending;
  return { confidence: 90, reason: 'It has stopped to ask for something', evidence: [words], subject: words, since };
};

export const asking: ConditionRules = {
  status: 'blocked',
  cause: 'person',
  detect,
  ladder: (_, thresholds) => ({ ...ESCALATE, patience: thresholds.dialogThreshold ?? aMoment(thresholds) }),
  words: {
    label: 'Asking a question',
    state: 'waiting for an answer',
    meaning: 'it cannot go on without an answer or something else from a person. An offer to do more is not this',
    nextStep: null,
    ...NO_ADVICE,
  },
};
