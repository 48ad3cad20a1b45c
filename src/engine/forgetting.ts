import { DAY } from '../domain/duration.ts';
import type { CommandResult } from '../policy/commands.ts';
import { endEpisode } from '../policy/incidents/episodes.ts';
import { addAction, withdrawJobs } from '../policy/jobs/queue.ts';
import type { Agent, Fleet } from '../policy/state.ts';
import { type Transaction, thresholdsOf } from '../policy/transaction.ts';
import { hookSilence, isPresent, troubleOf } from '../policy/trouble.ts';
import { writeBooks } from './books/index.ts';
import { endSpan } from './spans.ts';
import type { RelayState } from './state.ts';

/** An agent that has gone, with nothing open, stays on the list this long. */
const FORGET_AFTER = DAY;
/** Each `claude -p` is an agent of its own, so only this many that have ended are kept, to leave room for new ones. */
const KEPT_ENDED_SESSIONS = 50;
/** Of agents that no relay lists. */
export const MAX_PUSHED_AGENTS = 200;

export function forgetEnded(tx: Transaction, state: RelayState): void {
  const surplus = new Set(endedSessions(state.fleet).slice(KEPT_ENDED_SESSIONS));
  for (const agent of state.fleet.agents) {
    if (surplus.has(agent) || isForgettable(tx, agent)) forget(tx, state, agent);
  }
}

export function isFull({ agents }: Fleet): boolean {
  return agents.filter(({ listed }) => !listed).length >= MAX_PUSHED_AGENTS;
}

/** The session that gives way to a new one at the cap: one that has ended, or else the longest silent. */
export function spareSession(tx: Transaction): Agent | undefined {
  const silent = tx.fleet.agents
    .filter((agent) => hookSilence(tx, agent) >= thresholdsOf(tx, agent).hungThreshold)
    // A person may yet answer its dialog.
    .sort((a, b) => Number(!!a.pending) - Number(!!b.pending) || (a.heardAt ?? 0) - (b.heardAt ?? 0));
  return endedSessions(tx.fleet).at(-1) ?? silent[0];
}

/** Says whether one more agent that pushes can now be taken in. */
export function makeRoom(tx: Transaction, state: RelayState): boolean {
  const spare = isFull(state.fleet) ? spareSession(tx) : undefined;
  if (spare) {
    forget(tx, state, spare);
    tx.fleet.wakeAt = Math.min(tx.fleet.wakeAt, tx.now);
  }
  return !isFull(state.fleet);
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

function hasSomethingOpen({ episode, life, jobs }: Agent): boolean {
  return episode !== undefined || life.stage === 'starting' || jobs.some(({ notBefore }) => notBefore !== null);
}

/** The latest first. */
function endedSessions({ agents }: Fleet): Agent[] {
  return agents
    .filter((agent) => !agent.listed && !isPresent(agent) && !troubleOf(agent) && !hasSomethingOpen(agent))
    .sort((a, b) => b.assessment.since - a.assessment.since);
}

function isForgettable(tx: Transaction, agent: Agent): boolean {
  // A session that was cut off never says so, and would otherwise be hung for ever.
  if (hookSilence(tx, agent) >= FORGET_AFTER) return true;
  if (hasSomethingOpen(agent)) return false;
  const { life, listed, assessment } = agent;
  // It was asked to start, and never did.
  if (life.stage === 'stopped' && agent.generation === 0 && agent.actions[0]?.type === 'start') return true;
  const letBe = life.stage === 'dismissed' || life.stage === 'stopped';
  const over = listed
    ? agent.process !== 'running' && (letBe || troubleOf(agent) === undefined)
    : letBe || assessment.work !== 'unfinished';
  return over && tx.now - assessment.since >= FORGET_AFTER;
}

export function forget(tx: Transaction, state: RelayState, agent: Agent): void {
  endEpisode(tx, agent, 'removed');
  if (agent.listed) state.fleet.forgotten = [...(state.fleet.forgotten ?? []), agent.name];
  withdrawJobs(tx, agent, 'the agent is no longer watched', () => true);
  endSpan(tx, agent, tx.now);
  writeBooks(tx, agent, 'left');
  state.fleet.agents = state.fleet.agents.filter((other) => other !== agent);
  state.memories.delete(agent.name);
}
