import type { Finding } from '../../domain/analysis.ts';
import { roundsIn, type Trace } from '../../record/steps/window.ts';
import { confidenceOf, isHidden, loopFinding } from './report.ts';
import { type StepEvidence, sinceChange } from './stretch.ts';

/** How often the most repeated action or result occurs. Going over old ground once is not a loop. */
function mostRepeats(traces: Trace[]): number {
  const counts = new Map<number, number>();
  for (const trace of traces) {
    for (const key of [trace.act, trace.error ?? trace.out]) {
      if (key !== undefined) counts.set(key, (counts.get(key) ?? 0) + 1);
    }
  }
  return Math.max(0, ...counts.values());
}

/** Near repeats and endless rechecking: steps in no fixed order, none of which brings anything new. */
export function detectNothingNew(evidence: StepEvidence): Finding | undefined {
  const { stretch, thresholds, tuning, window } = evidence;
  const steps = sinceChange(stretch);
  const latest = steps.slice(-thresholds.loopWindow);
  const last = latest.at(-1);
  if (last?.gain === 'tried' && last.trace.newTarget) return undefined;
  // A batch is barren only if all of it is.
  const fruitful = new Set(steps.filter(({ gain }) => gain !== 'nothing').map(({ trace }) => trace.round ?? 0));
  const barren = latest
    .filter(({ gain, trace }) => gain === 'nothing' && !fruitful.has(trace.round ?? -1))
    .map(({ trace }) => trace);
  const tried = latest.filter(({ gain }) => gain === 'tried').length;
  const needed = (thresholds.loopThreshold + tuning.extraSteps) * (isHidden(barren) ? 2 : 1);
  if (roundsIn(barren) < needed || barren.length <= tried) return undefined;
  const worked = window.traces.filter(({ said }) => !said).slice(-Math.max(steps.length, thresholds.loopWindow));
  const variations = barren.filter(({ newAct }) => newAct > 0).length;
  if (Math.max(variations, mostRepeats(worked)) < thresholds.loopThreshold) return undefined;
  const count = steps.filter(({ gain }) => gain === 'nothing').length;
  const talking = barren.every(({ act }) => act === 0);
  const reason = talking
    ? `Ran nothing for ${count} turns while nothing changed`
    : `Learnt nothing new in ${count} steps`;
  return loopFinding(evidence, barren, { reason, count, confidence: confidenceOf(60, count - needed) });
}
