import type { ConditionRules, Detector } from './condition.ts';
import { ESCALATE, RESUME_NOW } from './ladder.ts';

const detect: Detector = ({ memory: over }, { thresholds, hasPassed }) => {
  if (!over) return undefined;
  const subject = `${Math.round(over.mb)} MB in use, of ${thresholds.memoryLimitMb} MB allowed`;
  // A build's linker takes gigabytes for a moment, and gives them back.
  const lasting = hasPassed(over.since, thresholds.recoveryWindow) && over.samples > 1;
  return lasting
    ? {
        confidence: 95,
        reason: 'It is using more memory than its limit',
        evidence: [subject],
        subject,
        since: over.since,
      }
    : undefined;
};

export const memory: ConditionRules = {
  status: 'stuck',
  cause: 'stall',
  detect,
  ladder: () => ({ ...ESCALATE, restart: RESUME_NOW }),
  words: {
    label: 'Too much memory',
    state: 'over the memory limit',
    meaning: "the agent's own process is too large",
    nextStep: 'Look for a runaway process that it started.',
    reminder: null,
    instead: 'work on smaller pieces, and stop background processes that you no longer need',
  },
};
