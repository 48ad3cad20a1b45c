import { quote } from '../messages/envelope.ts';
import type { ConditionRules } from './condition.ts';
import { REMIND } from './ladder.ts';
import { repeating } from './repeating.ts';

export const regression: ConditionRules = {
  status: 'stuck',
  cause: 'stall',
  detect: repeating('regression'),
  ladder: () => REMIND,
  words: {
    label: 'Going backward',
    state: 'moving backward',
    meaning: 'the work is moving backward',
    nextStep: 'Compare its changes with the last good commit, and tell it what to undo.',
    reminder: ({ subject, result }) =>
      `The work is moving backward${subject ? `: ${quote(result ?? subject, 120)}` : ''}. Return to the last state that worked, and change one thing at a time.`,
    instead: 'go back to the last state that worked, and change one thing at a time',
  },
};
