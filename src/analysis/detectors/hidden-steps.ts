import { elapsed } from '../../domain/clock.ts';
import { formatDuration } from '../../domain/duration.ts';
import { quietSince } from '../memory.ts';
import type { Detector } from './evidence.ts';

export const HIDDEN = 'The screen hides what its steps do or print. Hooks would show them';
/** What cannot be seen is a suspicion, never grounds for an interrupt or a restart. */
export const HIDDEN_CONFIDENCE = 60;

/** Busy and moving, with nothing new to see. A loop and healthy polling look the same on such a screen. */
export const detectHiddenSteps: Detector = ({ memory, session, clock, thresholds, hasPassed }) => {
  const { source, signs } = memory.output;
  const since = quietSince(memory);
  if (source !== 'cli' || !signs.busy || session.reportsSteps || memory.activeAt <= since) return undefined;
  if (!hasPassed(since, Math.min(thresholds.idleThreshold, thresholds.hungThreshold))) return undefined;
  const reason = `It is active, but has shown nothing new for ${formatDuration(elapsed(clock, since))}`;
  const finding = { reason, evidence: [HIDDEN], subject: memory.lastActivity };
  return hasPassed(since, thresholds.commandThreshold)
    ? { ...finding, condition: 'loop', confidence: 50 }
    : { ...finding, condition: 'working', confidence: 40 };
};
