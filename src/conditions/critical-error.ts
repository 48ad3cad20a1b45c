import type { ConditionRules, Detector } from './condition.ts';
import { ESCALATE, RESUME_NOW } from './ladder.ts';

/** A fatal error at the end of the agent's own log. One that a known CLI shows is some command's output. */
const detect: Detector = (record, { thresholds, hasPassed }) => {
  const { fatal } = record.log;
  if (!fatal || record.cursor.framedBy) return undefined;
  // A test can print "panic:" and the agent go on, so only the silence after it is grounds for a restart.
  const confidence = hasPassed(record.activeAt, thresholds.idleThreshold) ? 80 : 60;
  return { confidence, reason: 'Its log ends in a fatal error', evidence: [fatal.text], subject: fatal.text };
};

export const criticalError: ConditionRules = {
  status: 'stuck',
  cause: 'error',
  detect,
  ladder: () => ({ ...ESCALATE, restart: RESUME_NOW }),
  words: {
    label: 'Fatal error',
    state: 'halted by a fatal error',
    meaning: "the agent's own process has failed",
    nextStep: null,
    reminder: null,
    instead: 'find what caused the fatal error before repeating the last step',
  },
};
