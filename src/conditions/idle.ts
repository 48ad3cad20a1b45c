import { elapsed } from '../domain/clock.ts';
import { formatDuration } from '../domain/duration.ts';
import { quietSince } from '../record/progress.ts';
import { isBusy, workOf } from '../record/state.ts';
import type { ConditionRules, Detector } from './condition.ts';
import { REMIND, RESUME_LATER } from './ladder.ts';

const HELD = {
  escape: 'A person interrupted it',
  refusal: 'A person refused what it asked to do',
  quit: 'A person is quitting it',
};

/** At its prompt with work to do or, where no prompt can be seen, silent for too long. */
const detect: Detector = (record, { clock, thresholds, hasPassed }) => {
  const { turn, signs, notes, heartbeat, hold, cursor } = record;
  if (isBusy(record) || record.failure?.retrying) return undefined;
  const since = quietSince(record);
  if (turn.state !== 'unknown' && (signs.atPrompt || !record.coverage.screen)) {
    const found = { evidence: notes.lastWords ? [notes.lastWords] : [], since };
    if (hold) return { ...found, confidence: 90, reason: HELD[hold.by] };
    if (workOf(record) === 'none') return { ...found, confidence: 90, reason: 'It has not been given a task' };
    return { ...found, confidence: 85, reason: 'It is at its prompt with the task unfinished' };
  }
  if (heartbeat?.operation && !hasPassed(heartbeat.receivedAt, heartbeat.operation.durationMs)) return undefined;
  // A blank screen is a program that is starting, or drawing itself again.
  const grace = notes.screen?.length === 0 ? Math.min(thresholds.restartGrace, 3 * thresholds.idleThreshold) : 0;
  if (!hasPassed(since, Math.max(thresholds.idleThreshold, grace))) return undefined;
  const visible = record.sources.output !== undefined || cursor.digest !== undefined;
  return {
    confidence: signs.atPrompt ? 85 : visible ? 70 : 55,
    reason: `It has shown nothing new for ${formatDuration(elapsed(clock, since))}`,
    evidence: notes.logLines.slice(-2),
    since,
  };
};

export const idle: ConditionRules = {
  status: 'idle',
  cause: 'stall',
  detect,
  ladder: (_, { idleThreshold }) => ({ ...REMIND, patience: idleThreshold, restart: RESUME_LATER }),
  words: {
    label: 'Idle',
    state: 'idle',
    meaning: 'at its prompt with the task unfinished, and able to go on by itself',
    nextStep: null,
    reminder: ({ again, time }) =>
      again
        ? `There is still no progress after ${time}. Take the smallest next step now.`
        : `You have been idle for ${time}.`,
    instead: null,
  },
};
