import type { Detector } from './evidence.ts';

/** One error line, again and again. With news between the sightings it takes more of them. */
export const detectRepeatedError: Detector = ({ memory: { output }, thresholds }) => {
  const needed = (varied: boolean): number =>
    varied ? thresholds.errorLoopThreshold : Math.min(thresholds.loopThreshold, thresholds.errorLoopThreshold);
  const error = output.errors.find(({ count, varied }) => count >= needed(varied));
  if (!error || output.framedBy) return undefined;
  const { text, count, varied } = error;
  const reason = `The same error has come ${count} times`;
  return { condition: 'error_loop', confidence: varied ? 65 : 85, reason, evidence: [text], result: text, count };
};

/** Programs repeat lines more readily than agents repeat steps, so it takes twice as many. */
export const detectRepeatedLine: Detector = ({ memory: { output }, thresholds }) => {
  if (!output.repeated || output.repeated.count < 2 * thresholds.loopThreshold || output.framedBy) return undefined;
  const { text, count } = output.repeated;
  const reason = `It has printed the same line ${count} times, and nothing new`;
  return { condition: 'loop', confidence: 70, reason, evidence: [text], subject: text, count };
};
