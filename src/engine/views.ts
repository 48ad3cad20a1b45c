import { thresholdsFor } from '../config/thresholds.ts';
import type { AgentDetail, AgentSummary, Lesson } from '../domain/views.ts';
import { lessonsAsMarkdown } from '../messages/lessons.ts';
import { silenceOver } from '../policy/incidents/silences.ts';
import { canBeMessaged, isReachedByRelay, typingObstacle } from '../policy/jobs/queue.ts';
import type { Agent } from '../policy/state.ts';
import type { World } from '../policy/transaction.ts';
import { isLead } from '../policy/trouble.ts';
import { type RelayState, situationIn } from './state.ts';

export function summaryOf(world: World, agent: Agent): AgentSummary {
  const { name, task, cli, lastActivity, next, stopped, assessment } = agent;
  const { status, condition, confidence, reason } = assessment.analysis;
  return {
    name,
    // A stop on purpose is not trouble, though the process is gone.
    status: stopped ? 'idle' : status,
    condition: stopped ? 'exited' : condition,
    since: assessment.since,
    confidence,
    reason: stopped ? 'It was stopped on purpose.' : reason,
    task,
    cli,
    place: agent.place,
    pending: agent.pending,
    lastProgressAt: assessment.lastProgressAt,
    lastActivity,
    incidentId: agent.episode?.incidentId,
    next,
    lead: isLead(world, agent),
    stopped,
    silenced: silenceOver(world, name, condition) !== undefined,
    taskBlocked: agent.budget.blocked,
  };
}

export function detailOf(state: RelayState, world: World, agent: Agent): AgentDetail {
  const { name, opinion, episode, decision, health, recoveries, can } = agent;
  const { mode } = thresholdsFor(world.config, world.relay, name);
  const acts = mode === 'act';
  // A reminder that waits for a hook or a heartbeat is never typed.
  const safe = !isReachedByRelay(agent) || typingObstacle(agent) === undefined;
  const incidents = state.fleet.incidents.map(({ incident }) => incident);
  return {
    ...summaryOf(world, agent),
    relay: world.relay.id,
    analysis: agent.assessment.analysis,
    decision,
    model: opinion && { at: opinion.at, outcome: opinion.outcome ?? 'waiting', analysis: opinion.analysis },
    mode,
    can: { ...can, remind: acts && safe && canBeMessaged(agent), start: acts && can.start, stop: acts && can.stop },
    situation: situationIn(state, name),
    incident:
      incidents.find(({ id }) => id === episode?.incidentId) ?? incidents.find(({ agents }) => agents.includes(name)),
    health,
    recoveries,
  };
}

export function lessonsOf({ fleet }: RelayState, { relay, config }: World): { lessons: Lesson[]; markdown: string } {
  const advice = [...relay.advice, ...config.advice].map(({ text }) => text);
  return { lessons: fleet.lessons, markdown: lessonsAsMarkdown(fleet.lessons, advice) };
}
