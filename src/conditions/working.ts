import type { AgentRecord } from '../record/record.ts';
import { isBusy } from '../record/state.ts';
import { type ConditionRules, type DetectContext, type Found, NO_ADVICE } from './condition.ts';
import { hiddenSteps } from './repeating.ts';

/** Why an agent that nothing else has flagged is left alone. It always fires, and so comes last. */
export function describeWork(record: Readonly<AgentRecord>, context: DetectContext): Found {
  const { signs, failure, notes } = record;
  const hidden = hiddenSteps(record, context);
  if (hidden) return { ...hidden, confidence: 40 };
  if (failure) return { confidence: 80, reason: 'It is retrying a request to the model', evidence: [failure.text] };
  const found = { confidence: 90, evidence: notes.lastActivity ? [notes.lastActivity] : [] };
  if (signs.compacting) return { ...found, reason: 'It is compacting its context' };
  if (signs.command)
    return { ...found, reason: 'A command is running, within its deadline', evidence: [signs.command.action] };
  if (record.lastProgressAt !== undefined) return { ...found, reason: 'It has made progress lately' };
  if (isBusy(record)) return { ...found, confidence: 85, reason: 'A turn is under way' };
  return { ...found, confidence: 70, reason: 'It has not been quiet for long' };
}

export const working: ConditionRules = {
  status: 'working',
  cause: 'none',
  detect: describeWork,
  ladder: () => undefined,
  words: {
    label: 'Working',
    state: 'working',
    meaning:
      'includes a long command, polling whose answer changes, an edit-and-test cycle with new results, and reading about errors or limits',
    nextStep: null,
    ...NO_ADVICE,
  },
};
