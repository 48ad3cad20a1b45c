import { quietSince } from '../memory.ts';
import { JUMP_SHARE, THRASH } from '../session/context.ts';
import { type Detector, reported } from './evidence.ts';

export const detectRepeatedCompaction: Detector = ({ memory: { output } }) => {
  const count = output.compactions.length;
  if (count < THRASH.compactions) return undefined;
  return {
    condition: 'context_full',
    confidence: 80,
    reason: 'The context fills again straight after each compaction',
    evidence: [`${count} compactions with next to no work between them`],
    count,
  };
};

const detectOnMeter: Detector = ({ memory: { context }, thresholds }) => {
  if (!context) return undefined;
  const { left, drop } = context;
  // One more jump like the last would fill it.
  const jumped = drop >= 100 * JUMP_SHARE && drop >= left;
  if (left > thresholds.contextLowPercent && !jumped) return undefined;
  const reason = `${left}% of the context is left${jumped ? ' after a sudden jump' : ''}`;
  return { condition: 'context_low', confidence: 90, reason, evidence: jumped ? [`Down from ${left + drop}%`] : [] };
};

export const detectLowContext: Detector = (evidence) => {
  const { memory, busy } = evidence;
  if (memory.output.signs.compacting) return undefined;
  const finding = detectOnMeter(evidence) ?? reported('context_low')(evidence);
  // At rest, the label stands in for `idle`, whose clock goes on running.
  return finding && { ...finding, since: busy ? undefined : quietSince(memory) };
};
