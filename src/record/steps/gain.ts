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
 * - `nothing`: an old action with an old result, or any action with an old error or an old answer.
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
  const earlier = traces.slice(0, index).filter(({ said }) => !said);
  const previous = earlier.findLastIndex(({ act }) => act === trace.act);
  const changedSince = earlier.slice(previous + 1).some(isNewChange);
  // When the question is the same, the smallest change in the answer is the news. Beside an old error it is noise,
  // unless the agent brought it about, as by adding a line that prints a value.
  const answerMoved = previous >= 0 && trace.newOut > 0 && trace.changes === undefined;
  if (answerMoved && (trace.error === undefined || changedSince)) return 'learned';
  if (trace.error !== undefined) return trace.harmless && trace.newTarget ? 'tried' : 'nothing';
  const passedBefore = earlier.some(({ act, error }) => act === trace.act && error === undefined);
  // However like the last it looks, as in a rename, a change that has not been made before is a new one.
  if (trace.changes !== undefined && !passedBefore) return 'changed';
  const repeatsAnswer = trace.telling && earlier.some(({ out }) => out === trace.out);
  if (isFresh(trace, thresholds)) {
    // A question put in other words, and answered as before.
    return repeatsAnswer && !trace.newTarget ? 'nothing' : 'tried';
  }
  if (previous < 0) {
    if (trace.newOut > 0 || (trace.harmless && !repeatsAnswer)) return 'tried';
    // With no new phrase at all, it is a check from before the window rather than a variation of one in it.
    return trace.newAct > 1 ? 'nothing' : 'rechecked';
  }
  // A command that has only ever failed has passed. A screen's hidden output is no proof of that, but errs the safe way.
  if (!passedBefore) return 'learned';
  return changedSince ? 'rechecked' : 'nothing';
}
