import { elapsed } from '../domain/clock.ts';
import { formatDuration } from '../domain/duration.ts';
import { HEARTBEAT_GRACE_SHARE } from '../domain/thresholds.ts';
import type { ConditionRules, Detector } from './condition.ts';
import { REMIND, RESUME_LATER } from './ladder.ts';

const detect: Detector = ({ heartbeat, session, lastProgressAt = 0 }, { clock, thresholds, hasPassed }) => {
  if (heartbeat?.status !== 'active' || (session.ended?.at ?? -1) >= heartbeat.receivedAt) return undefined;
  const { receivedAt, operation, currentTask, staleMs = thresholds.heartbeatStale } = heartbeat;
  const grace = staleMs * HEARTBEAT_GRACE_SHARE;
  if (operation && !hasPassed(receivedAt, operation.durationMs + grace)) return undefined;
  // Progress seen by other means shows that it lives.
  if (!hasPassed(Math.max(receivedAt, lastProgressAt), staleMs + grace)) return undefined;
  const evidence = [`The last heartbeat arrived at ${new Date(receivedAt).toISOString()}`];
  if (operation) evidence.push(`It announced "${operation.name}", to take ${formatDuration(operation.durationMs)}`);
  const reason = `No heartbeat for ${formatDuration(elapsed(clock, receivedAt))}`;
  return { confidence: 90, reason, evidence, subject: operation?.name ?? currentTask, since: receivedAt };
};

export const silent: ConditionRules = {
  status: 'stuck',
  cause: 'stall',
  detect,
  ladder: () => ({ ...REMIND, restart: RESUME_LATER }),
  words: {
    label: 'Silent',
    state: 'sending no heartbeat',
    meaning: 'its heartbeats have stopped',
    nextStep: 'Check that its process and its machine are still up.',
    reminder: ({ time }) =>
      `No heartbeat came from you for ${time}. Keep sending them, and announce any long operation.`,
    instead: null,
  },
};
