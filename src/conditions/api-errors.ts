import { quote } from '../messages/envelope.ts';
import { detectFailure } from './api-failure.ts';
import type { ConditionRules } from './condition.ts';
import { aMoment, ESCALATE, REMIND } from './ladder.ts';

export const apiErrors: ConditionRules = {
  status: 'error_loop',
  cause: 'provider',
  detect: detectFailure('api_errors', "The model's API keeps failing"),
  ladder: ({ selfRecovering }, thresholds) =>
    selfRecovering
      ? { ...ESCALATE, patience: thresholds.escalationThreshold }
      : { ...REMIND, patience: aMoment(thresholds) },
  words: {
    label: 'API errors',
    state: 'failing on API errors',
    meaning: 'its own model service keeps failing',
    nextStep: "Check the provider's status page, and remind the agent once the API is back.",
    reminder({ situation }) {
      const error = situation.errors.at(-1);
      return `Your last turn ended in an API failure${error ? ` (${quote(error, 80)})` : ''}, which may have passed. Resume where you stopped.`;
    },
    instead: null,
  },
};
