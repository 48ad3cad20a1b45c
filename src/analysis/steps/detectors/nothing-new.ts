import type { Finding } from '../../../domain/analysis.ts';
import { confidenceOf, isHidden, loopFinding } from '../report.ts';
import { type Evidence, type Judged, sinceChange } from '../stretch.ts';

/** How often the most repeated action or result occurs. Going over old ground once is not a loop. */
function mostRepeats(steps: Judged[]): number {
  const counts = new Map<number, number>();
  for (const { trace } of steps) {
    for (const key of [trace.act, trace.error ?? trace.out]) {
      if (key !== undefined) counts.set(key, (counts.get(key) ?? 0) + 1);
    }
  }
  const variations = steps.filter(({ trace, gain }) => gain === 'nothing' && trace.newAct > 0).length;
  return Math.max(variations, ...counts.values());
}

/** Near repeats and endless rechecking: steps in no fixed order, none of which brings anything new. */
export function detectNothingNew(evidence: Evidence): Finding | undefined {
  const { stretch, thresholds, tuning } = evidence;
  const steps = sinceChange(stretch);
  const latest = steps.slice(-thresholds.loopWindow);
  if (latest.at(-1)?.gain !== 'nothing') return undefined;
  const barren = latest.filter(({ gain }) => gain === 'nothing');
  const tried = latest.filter(({ gain }) => gain === 'tried').length;
  const needed = (thresholds.loopThreshold + tuning.extraSteps) * (isHidden(barren) ? 2 : 1);
  if (barren.length < needed || barren.length <= tried || mostRepeats(steps) < thresholds.loopThreshold)
    return undefined;
  const count = steps.filter(({ gain }) => gain === 'nothing').length;
  const talking = barren.every(({ trace }) => trace.act === 0);
  const reason = talking
    ? `Ran nothing for ${count} turns while nothing changed`
    : `Learnt nothing new in ${count} steps`;
  return loopFinding(evidence, barren, { reason, count, confidence: confidenceOf(60, count - needed) });
}
