import { quietSince } from '../record/progress.ts';
import { isBusy } from '../record/state.ts';
import { type ConditionRules, type Detector, NO_ADVICE } from './condition.ts';

/** A fall at one reading, in percent of the window, that counts as a jump. */
const JUMP = 25;

const detect: Detector = (record, { thresholds }) => {
  const { meter } = record.context;
  if (!meter || record.signs.compacting) return undefined;
  const { left, drop } = meter;
  // One more jump like the last would fill it.
  const jumped = drop >= JUMP && drop >= left;
  if (left > thresholds.contextLowPercent && !jumped) return undefined;
  return {
    confidence: 90,
    reason: `${left}% of the context is left${jumped ? ' after a sudden jump' : ''}`,
    evidence: jumped ? [`Down from ${left + drop}%`] : [],
    // At rest, the label stands in for `idle`, whose clock goes on running.
    since: isBusy(record) ? undefined : quietSince(record),
  };
};

export const contextLow: ConditionRules = {
  status: 'working',
  cause: 'none',
  detect,
  ladder: () => undefined,
  words: {
    label: 'Context low',
    state: 'low on context',
    meaning: 'its context window is nearly used up',
    nextStep: null,
    ...NO_ADVICE,
  },
};
