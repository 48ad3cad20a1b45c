import type { Finding } from '../../../domain/analysis.ts';
import { confidenceOf, isHidden, loopFinding } from '../report.ts';
import { cycleOf, type Evidence } from '../stretch.ts';

/** One step, or a cycle of steps, repeated exactly and with the same results. */
export function detectCycle(evidence: Evidence): Finding | undefined {
  const { stretch, thresholds } = evidence;
  const cycle = cycleOf(stretch, thresholds.loopWindow, thresholds.loopThreshold);
  if (!cycle) return undefined;
  const { length, laps } = cycle;
  const steps = stretch.slice(-length * laps);
  // Steps that run nothing are for the detector of talk.
  if (steps.every(({ trace }) => trace.act === 0)) return undefined;
  const needed = thresholds.loopThreshold * (isHidden(steps) ? 2 : 1);
  if (laps < needed) return undefined;
  const reason = length === 1 ? `Ran the same step ${laps} times` : `Went round the same ${length} steps ${laps} times`;
  return loopFinding(evidence, steps, { reason, count: laps, confidence: confidenceOf(70, laps - needed) });
}
