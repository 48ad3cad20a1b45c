import { DAY } from '../domain/duration.ts';
import type { CommandResult } from '../policy/commands.ts';
import { endEpisode } from '../policy/incidents/episodes.ts';
import { addAction, withdrawJobs } from '../policy/jobs/queue.ts';
import type { Agent, Fleet } from '../policy/state.ts';
import type { Transaction } from '../policy/transaction.ts';
import { isPresent, troubleOf } from '../policy/trouble.ts';
import { recordSpan } from './spans.ts';
import type { RelayState } from './state.ts';

/** An agent that has gone, with nothing open, stays on the list this long. */
const FORGET_AFTER = DAY;
/** Each `claude -p` is an agent of its own, so only this many that have ended are kept, to leave room for new ones. */
const KEPT_ENDED_SESSIONS = 50;

export function forgetEnded(tx: Transaction, state: RelayState): void {
  const surplus = new Set(endedSessions(state.fleet).slice(KEPT_ENDED_SESSIONS));
  for (const agent of state.fleet.agents) {
    if (surplus.has(agent) || isForgettable(tx, agent)) forget(tx, state, agent);
  }
}

/** A session that no relay lists has no process to ask, so a person's word is taken unless it is seen to be at work. */
export function forgetOnRequest(tx: Transaction, state: RelayState, agent: Agent, by: string): CommandResult {
  const { busy, analysis } = agent.assessment;
  const runs = agent.listed ? agent.process === 'running' : busy && analysis.status === 'working';
  if (runs) return { refused: `${agent.name} has not ended: it is still running.` };
  const pending = agent.jobs.find((job) => job.kind !== 'message');
  if (pending) return { refused: `A ${pending.kind} of ${agent.name} is under way.` };
  const action = addAction(tx, agent, { type: 'forget', reason: `asked by ${by}`, by }, 'done');
  forget(tx, state, agent);
  // Only a tick stores agents' memories.
  tx.fleet.wakeAt = tx.now;
  return { action };
}

function hasSomethingOpen({ episode, probation, jobs }: Agent): boolean {
  return episode !== undefined || probation !== undefined || jobs.some(({ notBefore }) => notBefore !== null);
}

/** The latest first. */
function endedSessions({ agents }: Fleet): Agent[] {
  return agents
    .filter((agent) => !agent.listed && !isPresent(agent) && !troubleOf(agent) && !hasSomethingOpen(agent))
    .sort((a, b) => b.assessment.since - a.assessment.since);
}

function isForgettable(tx: Transaction, agent: Agent): boolean {
  if (hasSomethingOpen(agent)) return false;
  // It was asked to start, and never did.
  if (agent.stopped && agent.generation === 0 && agent.actions[0]?.type === 'start') return true;
  const over = agent.listed
    ? agent.process !== 'running' && (troubleOf(agent) === undefined || agent.dismissed !== undefined)
    : agent.assessment.work !== 'unfinished' || agent.dismissed !== undefined || agent.stopped;
  return over && tx.now - agent.assessment.since >= FORGET_AFTER;
}

export function forget(tx: Transaction, state: RelayState, agent: Agent): void {
  endEpisode(tx, agent, 'removed');
  if (agent.listed) state.fleet.forgotten = [...(state.fleet.forgotten ?? []), agent.name];
  withdrawJobs(tx, agent, 'the agent is no longer watched', () => true);
  recordSpan(tx, agent, false);
  state.fleet.agents = state.fleet.agents.filter((other) => other !== agent);
  state.memories.delete(agent.name);
}
