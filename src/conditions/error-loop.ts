import { quote } from '../messages/envelope.ts';
import type { ConditionRules } from './condition.ts';
import { FRESH_LATER, REMIND } from './ladder.ts';
import { repeating } from './repeating.ts';

export const errorLoop: ConditionRules = {
  status: 'error_loop',
  cause: 'error',
  detect: repeating('error_loop'),
  ladder: ({ count = 0 }, { errorLoopThreshold }) => ({
    ...REMIND,
    escalate: count >= errorLoopThreshold ? 'at_once' : 'after_reminder',
    restart: FRESH_LATER,
  }),
  words: {
    label: 'Repeating an error',
    state: 'stuck on one error',
    meaning: 'attempts keep meeting one error',
    nextStep: null,
    reminder({ subject, result, count, again }) {
      const error = result ?? subject;
      const from = subject && result ? ` from ${quote(subject, 70)}` : '';
      const ask = again ? 'Work around it, or do another part of the task.' : 'Find its cause before you try again.';
      return `You have met the same error${count ? ` ${count} times` : ''}${from}${error ? `: ${quote(error, 130)}` : ''}. ${ask}`;
    },
    instead: "read the error's source and fix its cause, or work around that part",
  },
};
