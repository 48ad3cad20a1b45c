import { quote } from '../messages/envelope.ts';
import { quietSince } from '../record/progress.ts';
import type { ConditionRules, Detector } from './condition.ts';
import { FRESH_LATER, REMIND } from './ladder.ts';
import { hiddenSteps, repeating } from './repeating.ts';

const detectRepeats = repeating('loop');

const detect: Detector = (record, context) => {
  const repeats = detectRepeats(record, context);
  if (repeats) return repeats;
  const hidden = hiddenSteps(record, context);
  const tooLong = hidden && context.hasPassed(quietSince(record), context.thresholds.commandThreshold);
  return tooLong ? { ...hidden, confidence: 50 } : undefined;
};

export const loop: ConditionRules = {
  status: 'stuck',
  cause: 'loop',
  detect,
  ladder: () => ({ ...REMIND, restart: FRESH_LATER }),
  words: {
    label: 'Looping',
    state: 'stuck in a loop',
    meaning: 'the same or nearly the same steps or words, with nothing learnt',
    nextStep: null,
    reminder({ subject, result, count, again }) {
      const outcome = result ? `, each time getting ${quote(result, 90)}` : ' and learnt nothing new';
      const ask = again ? 'Stop, say what you know so far, and change course.' : 'Try another approach.';
      return `You have repeated ${subject ? quote(subject, 100) : 'the same steps'}${count ? ` ${count} times` : ''}${outcome}. ${ask}`;
    },
    instead: 'question the assumption behind that step, and reach the goal another way',
  },
};
