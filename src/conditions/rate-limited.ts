import { detectFailure } from './api-failure.ts';
import type { ConditionRules } from './condition.ts';
import { aMoment, ESCALATE } from './ladder.ts';

export const rateLimited: ConditionRules = {
  status: 'blocked',
  cause: 'provider',
  detect: detectFailure('rate_limited', 'It has hit a rate or usage limit'),
  // Its one resume goes by the reset time, which the policy's schedule follows.
  ladder: ({ selfRecovering, resetAt }, thresholds) => ({
    ...ESCALATE,
    patience: selfRecovering && !resetAt ? thresholds.escalationThreshold : aMoment(thresholds),
  }),
  words: {
    label: 'Rate limited',
    state: 'rate limited',
    meaning: 'its own model service has set a limit that will clear by itself',
    nextStep: null,
    reminder: () => 'The usage limit should have cleared by now. Resume where you stopped.',
    instead: null,
  },
};
