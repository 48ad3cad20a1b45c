import { detectInSteps, newStepWindow, recordStep } from '../../conditions/repetition/index.ts';
import type { AgentEvent } from '../../domain/observation.ts';
import { remember, type SessionMemory } from './memory.ts';
import { advanceThread, echoInThread } from './thread.ts';
import type { SessionDetector } from './types.ts';

const MAX_SUBAGENTS = 4;

/** Follows a subagent's event in its own thread and step window. Returns whether it was progress. */
export function foldSubagentEvent(
  session: SessionMemory,
  id: string,
  event: AgentEvent,
  at: number,
  echo: boolean,
): boolean {
  const known = session.subagents.find((subagent) => subagent.id === id);
  const over = event.kind === 'turn_end' || event.kind === 'interrupted' || event.kind === 'api_error';
  if (echo && !over) {
    if (known) echoInThread(known, event);
    return false;
  }
  session.subagents = session.subagents.filter((subagent) => subagent !== known);
  if (over) {
    // Its parent takes over from here, with a full period to do so.
    session.main.lastEventAt = Math.max(session.main.lastEventAt, at);
    return false;
  }
  const subagent = known ?? { id, calls: [], lastEventAt: at, window: newStepWindow() };
  subagent.lastEventAt = Math.max(subagent.lastEventAt, at);
  remember(session.subagents, subagent, MAX_SUBAGENTS);
  const steps = advanceThread(subagent, event, at, !session.heard.transcript);
  return steps.map((step) => recordStep(subagent.window, step, at).progress).includes(true);
}

/** A subagent that is going round in circles while its parent waits for it. */
export const detectStuckSubagent: SessionDetector = (session, context) => {
  if (session.turn?.state !== 'busy' && session.turn?.state !== 'waiting') return undefined;
  for (const subagent of session.subagents) {
    if (subagent.lastEventAt < session.main.lastEventAt && session.turn.state === 'busy') continue;
    const finding = detectInSteps(subagent.window, context);
    if (finding) return { ...finding, reason: `In a subagent: ${finding.reason}` };
  }
  return undefined;
};
