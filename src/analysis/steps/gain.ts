import type { Thresholds } from '../../domain/thresholds.ts';
import type { Trace } from './window.ts';

/** The numbers that were fitted to recorded runs. The accuracy benchmark refits them, leaving out one source at a time. */
export interface Tuning {
  /** The percentage of an output that must be new for the agent to have learnt something. */
  learningPercent: number;
  /** Steps that bring nothing, beyond `loopThreshold`, before steps that are not all alike count as a loop. */
  extraSteps: number;
  /** Different attempts that must meet one error. */
  attempts: number;
}

export const TUNING: Tuning = { learningPercent: 25, extraSteps: 1, attempts: 4 };

/**
 * What a step was worth.
 * - `learned`: its output held new information.
 * - `changed`: a new change went through.
 * - `tried`: a new action, with nothing new to show for it.
 * - `rechecked`: an old action, run for the first time since a change or in a long while.
 * - `nothing`: an old action with an old result, or any action with an old error.
 */
export type Gain = 'learned' | 'changed' | 'tried' | 'rechecked' | 'nothing';

function isFresh(trace: Trace, { loopSimilarity }: Thresholds): boolean {
  if (trace.act === 0 || trace.newAct === 0) return false;
  return trace.newTarget === true || trace.newAct > Math.round(100 * (1 - loopSimilarity));
}

function isNewChange({ changes, error, newAct }: Trace): boolean {
  return changes !== undefined && error === undefined && newAct > 0;
}

export function judge(traces: readonly Trace[], index: number, thresholds: Thresholds, tuning: Tuning): Gain {
  const trace = traces[index];
  if (!trace) return 'nothing';
  if (trace.newError || trace.newOut >= tuning.learningPercent) return 'learned';
  if (trace.error !== undefined) return 'nothing';
  if (isFresh(trace, thresholds)) return trace.changes === undefined ? 'tried' : 'changed';
  const previous = traces.findLastIndex((other, at) => at < index && other.act === trace.act && !other.said);
  // With no new phrase at all, it is an action from before the window rather than a variation of one in it.
  if (previous < 0) return trace.newAct > 1 ? 'nothing' : 'rechecked';
  const passedBefore = traces.some(({ act, error }, at) => at < index && act === trace.act && error === undefined);
  // A command that has only ever failed has passed. A screen's hidden output is no proof of that, but errs the safe way.
  if (!passedBefore && trace.out === undefined) return 'learned';
  // When the question is the same, the smallest change in the answer is the news.
  if (trace.newOut > 0 && trace.changes === undefined) return 'learned';
  return traces.slice(previous + 1, index).some(isNewChange) ? 'rechecked' : 'nothing';
}
