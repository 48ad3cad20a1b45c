import { causeBehind } from '../conditions/index.ts';
import { troubleIn } from '../conditions/response.ts';
import type { Assessment, Condition, Status } from '../domain/analysis.ts';
import { elapsed } from '../domain/clock.ts';
import type { Agent } from './state.ts';
import { type Transaction, thresholdsOf, type World } from './transaction.ts';

export function troubleOf({ life, assessment }: Agent): Condition | undefined {
  if (life.stage === 'stopped') return undefined;
  if (life.stage !== 'held') return troubleIn(assessment);
  // A schedule can wake an agent that a person stopped. What it then meets is news, though it still may not be touched.
  const wokeSince = progressedSince(assessment, life.at) && (assessment.busy || assessment.hazard === 'dialog');
  return wokeSince ? troubleIn(assessment) : undefined;
}

/** It was stopped or quit on purpose, or ended with no work left. */
export function hasEndedWell(agent: Agent): boolean {
  return agent.life.stage === 'stopped' || (agent.assessment.analysis.condition === 'exited' && !troubleOf(agent));
}

/** For how long a session that is known only by its hooks has sent none. Zero for any other agent. */
export function hookSilence({ clock }: Transaction, { listed, pushes, heardAt }: Agent): number {
  return listed || pushes !== 'hooks' || heardAt === undefined ? 0 : elapsed(clock, heardAt);
}

export function isDialog(condition: Condition): boolean {
  return condition === 'asking' || condition === 'permission_prompt';
}

/** A dialog, a limit or a failing provider says nothing of how the agent works, and is not held against it. */
export function isOutsideCause(trouble: Condition): boolean {
  return ['person', 'provider'].includes(causeBehind(trouble));
}

/** `context_low` has the status of an agent at work, though it also labels one at its prompt. */
export function actualStatus({ assessment: { analysis, busy } }: Agent): Status {
  return analysis.condition === 'context_low' && !busy ? 'idle' : analysis.status;
}

/** The reason for `context_low` says nothing of the idleness that is being acted on. */
export function troubleReason({ assessment: { analysis } }: Agent): string {
  const { condition, reason } = analysis;
  return condition === 'context_low' ? `It is at its prompt with the task unfinished. ${reason}` : reason;
}

export function troubleSince({ assessment }: Agent): number {
  if (assessment.analysis.condition !== 'context_low') return assessment.since;
  return Math.max(assessment.since, assessment.lastProgressAt ?? 0);
}

export function progressedSince(assessment: Assessment, at: number): boolean {
  return (assessment.lastProgressAt ?? -Infinity) > at;
}

export function wasRemindedOf({ episode }: Agent, trouble: Condition): boolean {
  return episode?.nudges.some(({ about }) => about === trouble) ?? false;
}

/** An agent known only by its hooks has no process to lose, but its session can end. */
export function isPresent({ process, life, assessment }: Agent): boolean {
  return process === 'running' && life.stage !== 'stopped' && assessment.hazard !== 'gone';
}

export function isOutOfWork(agent: Agent): boolean {
  const { work, busy, analysis } = agent.assessment;
  const atRest = !busy && ['done', 'idle', 'context_low'].includes(analysis.condition);
  return isPresent(agent) && agent.life.stage !== 'held' && atRest && work !== 'unfinished';
}

export function isLead(world: World, agent: Agent): boolean {
  return world.relay.lead?.toLowerCase() === agent.name.toLowerCase();
}

/** A lead at its prompt is waiting for its team. One that gives each digest the same answer is no more stuck than that. */
export function isRestingLead(world: World, agent: Agent): boolean {
  if (!isLead(world, agent)) return false;
  const trouble = troubleOf(agent);
  if (trouble !== 'loop') return trouble === 'idle';
  // A plain program never looks busy, so its loop is told from its answers by its length.
  const { busy, particulars } = agent.assessment;
  return !busy && (particulars.count ?? 0) <= thresholdsOf(world, agent).loopWindow;
}
