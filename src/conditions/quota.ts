import { detectFailure } from './api-failure.ts';
import { type ConditionRules, NO_ADVICE } from './condition.ts';
import { ESCALATE } from './ladder.ts';

export const quota: ConditionRules = {
  status: 'blocked',
  cause: 'provider',
  detect: detectFailure('quota', 'Its credit or quota is used up'),
  ladder: () => ESCALATE,
  words: {
    label: 'Out of quota',
    state: 'out of credit',
    meaning: 'its credit with its own model service is used up',
    nextStep: 'Add credit or raise the spend limit, then remind the agents.',
    ...NO_ADVICE,
  },
};
