import { type Analysis, type Assessment, CONFIDENT, type Condition } from '../domain/analysis.ts';
import type { Thresholds } from '../domain/thresholds.ts';
import { CONDITIONS } from './index.ts';
import { ACTIONABLE, ESCALATE, gapAfter, type Ladder } from './ladder.ts';

type Verdict = Pick<Assessment, 'particulars' | 'work' | 'busy'> & {
  analysis: Pick<Analysis, 'condition' | 'confidence'>;
};

/** The ladder that `trouble` calls for. One that has none, as where only the model sees trouble, goes to a person. */
export function ladderFor(trouble: Condition, { analysis, particulars }: Verdict, thresholds: Thresholds): Ladder {
  return CONDITIONS[trouble].ladder({ ...particulars, confidence: analysis.confidence }, thresholds) ?? ESCALATE;
}

/** The condition that calls for the ladder, if there is one. */
export function troubleIn({ analysis: { condition }, particulars, work, busy }: Verdict): Condition | undefined {
  // The label outranks `idle`, but an agent at rest with work left still needs its reminder.
  const trouble = condition === 'context_low' && !busy ? 'idle' : condition;
  if (trouble === 'idle' || trouble === 'exited') return work === 'unfinished' ? trouble : undefined;
  return CONDITIONS[trouble].cause !== 'none' || particulars.overdue ? trouble : undefined;
}

/** The first step of the ladder, once it is due. The policy, which knows what has been tried, has the last word. */
export function recommend(
  verdict: Verdict & Pick<Assessment, 'since' | 'hazard' | 'hold'>,
  knowsTask: boolean,
  thresholds: Thresholds,
  hasPassed: (start: number, duration: number) => boolean,
): Analysis['recommendation'] {
  const { analysis, particulars, since, hazard, hold } = verdict;
  const trouble = troubleIn(verdict);
  if (!trouble || hold || analysis.confidence < ACTIONABLE) return 'none';
  const remind = hazard ? 'escalate' : 'remind';
  if (trouble === 'rate_limited') {
    const wait = particulars.resetAt ? particulars.resetAt - since : gapAfter(thresholds.reminderBackoff, 0);
    return !particulars.selfRecovering && hasPassed(since, wait) ? remind : 'none';
  }
  const { patience, escalate } = ladderFor(trouble, verdict, thresholds);
  if (patience > 0 && !hasPassed(since, patience)) return 'none';
  if (escalate === 'unless_restarted' && knowsTask && analysis.confidence >= CONFIDENT) return 'restart';
  return escalate === 'after_reminder' ? remind : 'escalate';
}
