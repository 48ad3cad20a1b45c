import { detectFailure } from './api-failure.ts';
import { type ConditionRules, NO_ADVICE } from './condition.ts';
import { ESCALATE } from './ladder.ts';

export const auth: ConditionRules = {
  status: 'blocked',
  cause: 'provider',
  detect: detectFailure('auth', 'It is not signed in, or the model provider refused its credentials'),
  ladder: () => ESCALATE,
  words: {
    label: 'Sign-in failed',
    state: 'signed out',
    meaning: "the agent's own model service refuses its credentials",
    nextStep: "Sign the CLI in again on the agents' machine, then remind the agents.",
    ...NO_ADVICE,
  },
};
