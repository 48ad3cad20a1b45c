import type { Observation } from '../domain/observation.ts';
import type { Agent } from './state.ts';
import { type Transaction, thresholdsOf } from './transaction.ts';
import { progressedSince } from './trouble.ts';

export const HOLD_REASONS = {
  escape: 'a person interrupted it',
  refusal: 'a person refused what it asked to do',
  quit: 'a person quit it',
};

export function isStopped({ life }: Agent): boolean {
  return life.stage === 'stopped';
}

/** At its terminal or its relay, and not through the tracker. */
export function wasStoppedByPerson({ life }: Agent): boolean {
  return life.stage === 'held' || (life.stage === 'stopped' && life.at === undefined);
}

/** It has been started, and not read since, so its assessment is still that of the old run. */
export function isLaunching({ life, readAt }: Agent): boolean {
  return life.stage === 'starting' && readAt <= life.since;
}

/** As far as the tracker knows, its own last start or stop included. */
export function isRunning(agent: Agent): boolean {
  return isLaunching(agent) || (agent.process === 'running' && !isStopped(agent));
}

/** Whether the relay's "released" would be about a run that we ended in order to start another. */
export function isBeingReplaced({ life }: Agent): boolean {
  return life.stage === 'replacing' || (life.stage === 'starting' && !life.seen);
}

/** Why the tracker may do nothing of its own to this agent, if a person's word stands in the way. */
export function whyHeld({ life }: Agent): string | undefined {
  return life.stage === 'held' ? HOLD_REASONS[life.by] : undefined;
}

/** Takes in what the relay says of the process. */
export function followProcess(agent: Agent, { process, runId }: Observation): void {
  const { life } = agent;
  const replaced = runId !== undefined && agent.runId !== undefined && runId !== agent.runId;
  if (process === 'running' && (replaced || agent.process !== 'running')) {
    // Where the relay cannot tell runs apart, coming back from the dead is the only sign of a new one.
    if (runId === undefined && life.stage !== 'starting') agent.generation++;
    agent.life = life.stage === 'starting' ? { ...life, seen: true } : { stage: 'watched' };
    agent.sessionId = undefined;
    beginRun(agent);
  }
  if (process === 'released' && !isBeingReplaced(agent) && !isStopped(agent)) agent.life = { stage: 'stopped' };
  agent.process = process === 'released' && !isStopped(agent) ? 'exited' : process;
  agent.runId = runId ?? agent.runId;
}

/** Takes in what a fresh assessment means for a stop, a closed incident or a hold. */
export function followAssessment(tx: Transaction, agent: Agent): void {
  const { life, assessment } = agent;
  const { hold } = assessment;
  if (life.stage === 'stopped') {
    // The stop did not take, or it was started again between two polls of a relay that cannot tell runs apart.
    const settledAt = (life.at ?? Infinity) + thresholdsOf(tx, agent).restartGrace;
    if (agent.process === 'running' && progressedSince(assessment, settledAt)) agent.life = { stage: 'watched' };
  } else if (hold) {
    // What a CLI says as we end it is not a person's word.
    const endedByUs = life.stage === 'replacing' && agent.jobs.some(({ kind, phase }) => kind !== 'message' && phase);
    if (!endedByUs) agent.life = { stage: 'held', by: hold.by, at: life.stage === 'held' ? life.at : tx.now };
  } else if (life.stage === 'held' || (life.stage === 'dismissed' && progressedSince(assessment, life.at))) {
    agent.life = { stage: 'watched' };
  }
}

export function endGracePeriod(agent: Agent): void {
  if (agent.life.stage !== 'starting') return;
  agent.life = { stage: agent.life.seen || agent.process === 'running' ? 'watched' : 'replacing' };
}

/** Forgets what held only for the last process. */
export function beginRun(agent: Agent): void {
  agent.handoffNoteAsked = false;
  agent.budget.incidentsThisRun = 0;
}
