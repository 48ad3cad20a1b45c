import { isLateBeat } from '../analysis/session/index.ts';
import type { AgentEvent, Heartbeat, Observation } from '../domain/observation.ts';
import { clip, oneLine } from '../domain/text.ts';
import { callOffForbidden } from '../policy/care.ts';
import { finishJob, isStale } from '../policy/outcomes.ts';
import { actionById } from '../policy/queue.ts';
import { scheduleFor } from '../policy/schedule.ts';
import type { Agent } from '../policy/state.ts';
import { troubleOf } from '../policy/trouble.ts';
import type { Turn } from '../policy/turn.ts';
import { absorb, enrol } from './absorb.ts';
import { agentNamed, type RelayState } from './state.ts';

const MAX_NAME = 128;

/** A heartbeat or a hook's events. It needs a name or a session id. */
export interface Push {
  agent?: string;
  sessionId?: string;
  cli?: string;
  /** Names the agent when nothing else does. */
  cwd?: string;
  events?: AgentEvent[];
  heartbeat?: Heartbeat;
  /** Whether the reply to this push can carry a message to the agent. */
  canReply: boolean;
}

/** A hook joins the relay's own agent by session id. Otherwise the name given wins, and failing that one is made. */
export function nameFor(state: RelayState, { agent, sessionId, cli, cwd, heartbeat }: Push): string {
  const sameSession = state.fleet.agents.filter((known) => sessionId !== undefined && known.sessionId === sessionId);
  const listed = heartbeat && agent ? undefined : sameSession.find((known) => known.listed);
  const folder = cwd?.split(/[\\/]/).findLast(Boolean);
  const made = [folder ?? cli ?? 'agent', sessionId?.slice(-6)].filter(Boolean).join('-');
  return listed?.name ?? agent ?? sameSession[0]?.name ?? clip(oneLine(made), MAX_NAME);
}

/** Takes a push in, and brings the next tick forward if something now falls due before it. */
export function receive(turn: Turn, state: RelayState, name: string, push: Push): void {
  const agent = agentNamed(state, name) ?? enrol(turn, name, false);
  const wasIn = troubleOf(agent);
  if (push.events || agent.pushes === undefined) agent.pushes = push.events ? 'hooks' : 'heartbeats';
  const observation: Observation = {
    name,
    process: agent.process,
    cli: push.cli,
    sessionId: agent.listed && !push.events ? undefined : push.sessionId,
    events: push.events,
    heartbeats: push.heartbeat && [push.heartbeat],
  };
  absorb(turn, state, agent, observation);
  const trouble = troubleOf(agent);
  const ripeAt = trouble && trouble !== wasIn ? scheduleFor(turn, agent, trouble).ripeAt : Infinity;
  const recheckAt = agent.assessment.recheckAt ?? Infinity;
  turn.fleet.wakeAt = Math.min(turn.fleet.wakeAt, ripeAt, recheckAt > turn.now ? recheckAt : Infinity);
}

/** The agent for whom a message is waiting that the reply to this push may carry. */
export function collectorOf(state: RelayState, name: string, { canReply, heartbeat }: Push): Agent | undefined {
  const agent = agentNamed(state, name);
  const session = state.memories.get(name)?.session;
  if (!canReply || (session && heartbeat && isLateBeat(session, heartbeat))) return undefined;
  return agent?.jobs.some((job) => job.kind === 'message' && !job.phase) ? agent : undefined;
}

/** Hands over the first waiting message that is still called for. */
export function collectMessage(turn: Turn, agent: Agent): string | undefined {
  callOffForbidden(turn, agent);
  for (const job of agent.jobs) {
    const action = actionById(agent, job.actionId);
    if (job.kind !== 'message' || job.phase || !action) continue;
    // An idle agent's next hook is usually someone else's prompt.
    const prompted = job.about === 'idle' && agent.assessment.busy;
    const stale = prompted || isStale(job, action, agent.assessment);
    const detail = stale ? 'the agent moved on first' : 'in the reply to its own hook or heartbeat';
    finishJob(turn, agent, job, { outcome: stale ? 'stale' : 'delivered', detail });
    if (!stale) return action.text;
  }
  return undefined;
}
