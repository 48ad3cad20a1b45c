import { isBusy } from '../record/state.ts';
import { type ConditionRules, type Detector, NO_ADVICE } from './condition.ts';
import { ESCALATE } from './ladder.ts';

/** Someone else's text in the input box. While the agent is busy it is only typing ahead. */
const detect: Detector = (record) => {
  const { draft, cli } = record.signs;
  if (isBusy(record) || record.dialog || (draft?.whose !== 'person' && draft?.whose !== 'broker')) return undefined;
  return {
    confidence: cli ? 90 : 70,
    reason: `${draft.whose === 'broker' ? 'The broker' : 'Someone'} has typed into its input box, but not sent it`,
    evidence: [draft.text],
    subject: draft.text,
    since: record.draftSince,
  };
};

export const unsentInput: ConditionRules = {
  status: 'blocked',
  cause: 'person',
  detect,
  ladder: (_, { idleThreshold }) => ({ ...ESCALATE, patience: idleThreshold }),
  words: {
    label: 'Unsent input',
    state: 'holding unsent input',
    meaning: 'a person has left text in its input box',
    nextStep: 'Send or clear the text in its input box.',
    ...NO_ADVICE,
  },
};
