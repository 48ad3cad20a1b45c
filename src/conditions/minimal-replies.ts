import type { ConditionRules } from './condition.ts';
import { FRESH_LATER, REMIND } from './ladder.ts';
import { repeating } from './repeating.ts';

export const minimalReplies: ConditionRules = {
  status: 'stuck',
  cause: 'stall',
  detect: repeating('minimal_replies'),
  ladder: () => ({ ...REMIND, reminders: 1, restart: FRESH_LATER }),
  words: {
    label: 'Minimal replies',
    state: 'giving only minimal replies',
    meaning: 'replies such as "." or "ok"',
    nextStep: null,
    reminder: () =>
      'Your last replies said almost nothing, so routine notices have stopped. Say in a few sentences where your work stands and what you will do next, then do it.',
    instead: 'say in full where the work stands, then take the next step',
  },
};
