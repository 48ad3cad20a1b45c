import { CONFIDENT } from '../../domain/analysis.ts';
import { dueAt, elapsed } from '../../domain/clock.ts';
import { formatDuration } from '../../domain/duration.ts';
import type { OpenCall, SessionMemory } from './memory.ts';
import type { SessionContext, SessionDetector } from './types.ts';

interface Wait {
  from: number;
  due: number;
  call?: OpenCall;
  inSubagent: boolean;
}

/** What a busy agent is waiting for, and for how long it may. A parent waits as long as its subagents do. */
export function currentWait(session: SessionMemory, context: SessionContext): Wait | undefined {
  const { turn, main, heard, heartbeat } = session;
  if (session.ended || session.dialog || !(heard.hooks || heard.transcript)) return undefined;
  if (turn?.state !== 'busy' && turn?.state !== 'waiting') return undefined;
  const subagents = session.subagents.filter(
    (each) => turn.state === 'waiting' || each.lastEventAt >= main.lastEventAt,
  );
  const inSubagent = subagents.length > 0;
  // A background command may rightly run for ever. A screen judges a busy agent, but shows nothing of a waiting one's subagents.
  if (turn.state === 'waiting' ? !inSubagent : context.hasScreen) return undefined;

  const { clock, thresholds, lastProgressAt = 0 } = context;
  const call = (inSubagent ? subagents : [main]).flatMap((thread) => thread.calls).at(-1);
  const from = Math.max(lastProgressAt, main.lastEventAt, ...subagents.map((each) => each.lastEventAt));
  const due = dueAt(clock, from, call ? thresholds.commandThreshold : thresholds.hungThreshold);
  const announced = heartbeat?.operation ? dueAt(clock, heartbeat.receivedAt, heartbeat.operation.durationMs) : 0;
  return { from, due: Math.max(due, announced), call, inSubagent };
}

export const detectHang: SessionDetector = (session, context) => {
  const wait = currentWait(session, context);
  if (!wait || context.clock.now < wait.due) return undefined;
  const { call, inSubagent } = wait;
  const quiet = formatDuration(elapsed(context.clock, wait.from));
  const who = inSubagent ? 'A subagent' : 'It';
  // Hooks get lost, and Escape fires none. In a transcript, an approval dialog looks just like a running call.
  const sure = session.heard.transcript && (!call || session.heard.hooks);
  return {
    condition: 'hung',
    confidence: sure ? 80 : CONFIDENT - 10,
    reason: call ? `${who} has been in one call for ${quiet}` : `${who} has reported nothing for ${quiet}, mid-turn`,
    evidence: [call ? `No result yet: ${call.action}` : `The last event was at ${new Date(wait.from).toISOString()}`],
    subject: call?.action,
    since: wait.from,
  };
};
