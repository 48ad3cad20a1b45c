import type { Finding } from '../../domain/analysis.ts';
import { periodOf } from '../../record/steps/period.ts';
import { roundsIn } from '../../record/steps/window.ts';
import { confidenceOf, isHidden, loopFinding } from './report.ts';
import type { StepEvidence } from './stretch.ts';

/** One step, or a cycle of steps, repeated exactly and with the same results. */
export function detectCycle(evidence: StepEvidence): Finding | undefined {
  const { window, thresholds } = evidence;
  const worked = window.traces.filter(({ said }) => !said);
  const keys = worked.map(({ act, out }) => `${act} ${out}`);
  const cycle = periodOf(keys, thresholds.loopWindow, thresholds.loopThreshold);
  if (!cycle) return undefined;
  const { length, laps } = cycle;
  const lap = worked.slice(-length);
  // Turns that run nothing are more often a wait, so they need the evidence that `detectNothingNew` asks for.
  if (lap.every(({ act }) => act === 0)) return undefined;
  const needed = thresholds.loopThreshold * (isHidden(lap) ? 2 : 1);
  if (Math.min(laps, roundsIn(worked.slice(-length * laps))) < needed) return undefined;
  const reason = length === 1 ? `Ran the same step ${laps} times` : `Went round the same ${length} steps ${laps} times`;
  return loopFinding(evidence, lap, { reason, count: laps, confidence: confidenceOf(65, laps - needed) });
}
