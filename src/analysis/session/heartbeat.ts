import { dueAt, elapsed } from '../../domain/clock.ts';
import { formatDuration } from '../../domain/duration.ts';
import type { Heartbeat } from '../../domain/observation.ts';
import { hash } from '../../domain/text.ts';
import { HEARTBEAT_GRACE_SHARE } from '../../domain/thresholds.ts';
import { remember, type SessionMemory } from './memory.ts';
import type { SessionContext, SessionDetector, SessionNews } from './types.ts';

const MAX_RETIRED_SESSIONS = 16;

/** Whether the beat is from a session that a newer one has replaced. */
export function isLateBeat({ retiredSessions }: SessionMemory, { sessionId }: Heartbeat): boolean {
  return sessionId !== undefined && retiredSessions.includes(hash(sessionId));
}

export function foldHeartbeat(session: SessionMemory, beat: Heartbeat, news: SessionNews): void {
  const last = session.heartbeat;
  if (isLateBeat(session, beat) || (last && beat.receivedAt < last.receivedAt)) return;
  if (last?.sessionId !== undefined && beat.sessionId !== undefined && beat.sessionId !== last.sessionId) {
    remember(session.retiredSessions, hash(last.sessionId), MAX_RETIRED_SESSIONS);
    session.heartbeat = beat;
    Object.assign(news, { fresh: true, progressAt: beat.receivedAt });
    return;
  }
  const currentTask = beat.currentTask ?? last?.currentTask;
  if (last && currentTask !== last.currentTask) news.progressAt = beat.receivedAt;
  session.heartbeat = { ...beat, sessionId: beat.sessionId ?? last?.sessionId, currentTask };
}

/** When the agent counts as silent. Progress seen by other means shows that it lives, and puts that off. */
export function silentAt({ heartbeat, ended }: SessionMemory, context: SessionContext): number | undefined {
  if (heartbeat?.status !== 'active' || (ended && ended.at >= heartbeat.receivedAt)) return undefined;
  const { clock, thresholds, lastProgressAt = 0 } = context;
  const stale = heartbeat.staleMs ?? thresholds.heartbeatStale;
  const grace = stale * HEARTBEAT_GRACE_SHARE;
  return Math.max(
    dueAt(clock, Math.max(heartbeat.receivedAt, lastProgressAt), stale + grace),
    dueAt(clock, heartbeat.receivedAt, (heartbeat.operation?.durationMs ?? 0) + grace),
  );
}

export const detectSilence: SessionDetector = (session, context) => {
  const due = silentAt(session, context);
  if (!session.heartbeat || due === undefined || context.clock.now < due) return undefined;
  const { receivedAt, operation, currentTask } = session.heartbeat;
  const evidence = [`The last heartbeat arrived at ${new Date(receivedAt).toISOString()}`];
  if (operation) evidence.push(`It announced "${operation.name}", to take ${formatDuration(operation.durationMs)}`);
  return {
    condition: 'silent',
    confidence: 90,
    reason: `No heartbeat for ${formatDuration(elapsed(context.clock, receivedAt))}`,
    evidence,
    subject: operation?.name ?? currentTask,
    since: receivedAt,
  };
};

/** A heartbeat that says `paused` or `completed` holds until the next one, or until new work is seen. */
export const detectDeclaredRest: SessionDetector = ({ heartbeat, turn }) => {
  if (!heartbeat || heartbeat.status === 'active') return undefined;
  if (turn?.state === 'busy' && turn.since > heartbeat.receivedAt) return undefined;
  return {
    condition: heartbeat.status === 'paused' ? 'paused' : 'done',
    confidence: 95,
    reason: `Its heartbeat says "${heartbeat.status}"`,
    evidence: heartbeat.currentTask ? [heartbeat.currentTask] : [],
  };
};
