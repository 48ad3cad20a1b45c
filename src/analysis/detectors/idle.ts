import { elapsed } from '../../domain/clock.ts';
import { formatDuration } from '../../domain/duration.ts';
import { quietSince } from '../memory.ts';
import type { Detector } from './evidence.ts';

/** At its prompt with work to do or, where no prompt can be seen, silent for too long. */
export const detectIdle: Detector = ({ memory, session, busy, clock, thresholds, hasPassed }) => {
  if (busy) return undefined;
  const { source, signs } = memory.output;
  const since = quietSince(memory);
  const finding = { condition: 'idle', evidence: memory.lastWords ? [memory.lastWords] : [], since } as const;
  const resting = source === 'cli' ? signs.atPrompt : session.rest !== undefined;
  if (resting && memory.work === 'none' && !memory.task)
    return { ...finding, confidence: 90, reason: 'It has not been given a task' };
  if (resting) return { ...finding, confidence: 85, reason: 'It is at its prompt with the task unfinished' };

  const beat = memory.session.heartbeat;
  if (beat?.operation && !hasPassed(beat.receivedAt, beat.operation.durationMs)) return undefined;
  const blank = memory.screen?.length === 0;
  // A blank screen is a program that is starting, or drawing itself again.
  const grace = blank ? Math.min(thresholds.restartGrace, 3 * thresholds.idleThreshold) : 0;
  if (!hasPassed(since, Math.max(thresholds.idleThreshold, grace))) return undefined;
  const reason = `It has shown nothing new for ${formatDuration(elapsed(clock, since))}`;
  const visible = source !== undefined || memory.screen !== undefined || memory.output.digest !== undefined;
  return {
    ...finding,
    confidence: signs.atPrompt ? 85 : visible ? 70 : 55,
    reason,
    evidence: memory.logLines.slice(-2),
  };
};
