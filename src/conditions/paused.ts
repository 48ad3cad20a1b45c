import { elapsed } from '../domain/clock.ts';
import { formatDuration } from '../domain/duration.ts';
import { awaitedWork, declaredStatus, isBusy } from '../record/state.ts';
import { type ConditionRules, type Detector, NO_ADVICE } from './condition.ts';
import { ESCALATE } from './ladder.ts';

const detect: Detector = (record, { clock, thresholds, hasPassed }) => {
  const { ending, heartbeat, turn, notes, verdict } = record;
  const work = awaitedWork(record);
  const declared = declaredStatus(record) === 'paused';
  if (record.dialog || (!declared && (isBusy(record) || (work.length === 0 && ending?.closing !== 'paused'))))
    return undefined;
  const words = declared ? heartbeat?.currentTask : (ending?.words ?? notes.lastWords);
  const firstSeen = verdict?.condition === 'paused' ? verdict.since : clock.now;
  const since = declared ? firstSeen : (ending?.since ?? turn.since);
  const found = { confidence: declared ? 95 : 90, evidence: words ? [words] : [], subject: words, since };

  const wakeUps = work.flatMap(({ kind, firesAt = Infinity }) => (kind === 'schedule' ? firesAt : []));
  // Subagents that are seen to work keep the wait alive, however long they take.
  const from = Math.max(since, record.activeAt, ...wakeUps);
  if (from < Infinity && hasPassed(from, thresholds.waitThreshold)) {
    const reason = `It has waited ${formatDuration(elapsed(clock, since))} for something that has not come`;
    return { ...found, reason, overdue: true };
  }
  if (declared) return { ...found, reason: 'Its heartbeat says "paused"' };
  if (wakeUps.length > 0) return { ...found, reason: 'It is waiting for its next scheduled run' };
  return {
    ...found,
    reason:
      work.length > 0 ? 'It is waiting for its own background work' : 'It has said that it is waiting for something',
  };
};

export const paused: ConditionRules = {
  status: 'idle',
  cause: 'none',
  detect,
  ladder: ({ overdue }) => (overdue ? ESCALATE : undefined),
  words: {
    label: 'Paused',
    state: 'waiting',
    meaning: 'it has said what it is waiting for, and that is not a person',
    nextStep: 'See whether what it is waiting for is still running.',
    ...NO_ADVICE,
  },
};
