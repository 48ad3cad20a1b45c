import { THRASH } from '../record/context.ts';
import { detectFailure } from './api-failure.ts';
import type { ConditionRules, Detector } from './condition.ts';
import { ESCALATE } from './ladder.ts';

const detectRefusal = detectFailure('context_full', 'Its context is full');

const detectThrashing: Detector = ({ context: { compactions }, dialog, failure }) => {
  if (compactions.length < THRASH.compactions || dialog || failure) return undefined;
  return {
    confidence: 85,
    reason: 'The context fills again straight after each compaction',
    evidence: [`${compactions.length} compactions with at most ${THRASH.steps} steps between them`],
    count: compactions.length,
    since: compactions.at(-1),
  };
};

export const contextFull: ConditionRules = {
  status: 'stuck',
  cause: 'stall',
  detect: (record, context) => detectRefusal(record, context) ?? detectThrashing(record, context),
  ladder: () => ({ ...ESCALATE, escalate: 'unless_restarted', restart: { when: 'at_once', strategy: 'fresh' } }),
  words: {
    label: 'Context full',
    state: 'out of context',
    meaning: 'its context window is used up',
    nextStep: null,
    reminder: null,
    instead: 'read files in parts and keep command output short',
  },
};
