import type { Finding } from '../../domain/analysis.ts';
import { clip } from '../../domain/text.ts';
import type { Thresholds } from '../../domain/thresholds.ts';

/** A declared task state, given oldest first, that keeps coming back to where it has been with nothing new between. */
export function detectInTaskStates(states: readonly string[], thresholds: Thresholds): Finding | undefined {
  const moves = states
    .filter((state, index) => state !== states[index - 1])
    .slice(-Math.max(thresholds.loopWindow, thresholds.loopThreshold + 2));
  const returns = moves.length - 1 - moves.findLastIndex((state, index) => moves.indexOf(state) === index);
  const last = moves.at(-1);
  if (last === undefined || returns < thresholds.loopThreshold) return undefined;
  const count = moves.filter((state) => state === last).length;
  return {
    condition: 'regression',
    confidence: 70,
    reason: `Its task has gone back to an earlier state ${returns} times in a row`,
    evidence: [
      moves
        .slice(-5)
        .map((state) => clip(state, 60))
        .join(' → '),
    ],
    subject: clip(last, 160),
    count,
  };
}
