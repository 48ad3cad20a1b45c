import { thresholdsFor } from '../config/thresholds.ts';
import type { AgentDetail, AgentSummary, Lesson } from '../domain/views.ts';
import { lessonsAsMarkdown } from '../messages/lessons.ts';
import { type AgentCommand, whyNot } from '../policy/commands.ts';
import { silenceOver } from '../policy/incidents/silences.ts';
import { forecastsFor } from '../policy/incidents/spending.ts';
import { strategyFor } from '../policy/ladder/restarts.ts';
import { isLaunching, whyHeld } from '../policy/life.ts';
import type { Agent } from '../policy/state.ts';
import type { World } from '../policy/transaction.ts';
import { hasEndedWell, isLead } from '../policy/trouble.ts';
import { type RelayState, situationIn } from './state.ts';

type Standing = Pick<AgentSummary, 'status' | 'condition' | 'since' | 'reason' | 'stopped'>;

/** Its assessment, unless the tracker knows better: it has just started or stopped it, or the exit is no trouble. */
function standingOf(agent: Agent): Standing {
  const { life, assessment } = agent;
  const { since } = assessment;
  if (life.stage === 'starting' && isLaunching(agent)) {
    return { status: 'working', condition: 'working', since: life.since, reason: 'It is starting.', stopped: false };
  }
  const { status, condition, reason } = assessment.analysis;
  if (!hasEndedWell(agent)) return { status, condition, since, reason, stopped: false };
  const ended = { status: 'idle', condition: 'exited', since, stopped: true } as const;
  if (life.stage === 'stopped') return { ...ended, since: life.at ?? since, reason: 'It was stopped on purpose.' };
  if (assessment.work !== 'unfinished') return { ...ended, reason: 'It quit with no work left.' };
  return { ...ended, reason: `It has ended, and is left alone: ${whyHeld(agent)}.` };
}

/** What a command would do if given now. */
function abilitiesOf(state: RelayState, world: World, agent: Agent): AgentDetail['can'] {
  const allows = (type: AgentCommand['type']): boolean => !whyNot({ ...world, fleet: state.fleet }, agent, type);
  const { life, readAt, process } = agent;
  // A process that is still there after a stop can be stopped again.
  const isDown = life.stage === 'stopped' && (process !== 'running' || readAt <= (life.at ?? 0));
  return {
    ...agent.can,
    remind: allows('remind'),
    start: allows('restart'),
    resume: allows('restart') && strategyFor(agent, 'resume') === 'resume',
    stop: allows('stop') && !isDown,
  };
}

export function summaryOf(world: World, agent: Agent): AgentSummary {
  const { name, task, cli, lastActivity, next, assessment } = agent;
  const { condition, confidence } = assessment.analysis;
  const forecasts = forecastsFor(agent, world.now);
  return {
    name,
    ...standingOf(agent),
    confidence,
    task,
    cli,
    place: agent.place,
    pending: agent.pending,
    usage: agent.spend?.total,
    forecasts: forecasts.length > 0 ? forecasts : undefined,
    lastProgressAt: assessment.lastProgressAt,
    lastActivity,
    incidentId: agent.episode?.incidentId,
    next,
    lead: isLead(world, agent),
    held: agent.life.stage === 'held' ? agent.life.by : undefined,
    unconfirmed: assessment.particulars.unconfirmed,
    taskless: assessment.work === 'none' || undefined,
    silenced: silenceOver(world, name, condition) !== undefined,
    taskBlocked: agent.budget.blocked,
  };
}

export function detailOf(state: RelayState, world: World, agent: Agent): AgentDetail {
  const { name, opinion, episode, decision, health, recoveries } = agent;
  const { mode } = thresholdsFor(world.config, world.relay, name);
  const incidents = state.fleet.incidents.map(({ incident }) => incident);
  return {
    ...summaryOf(world, agent),
    relay: world.relay.id,
    analysis: agent.assessment.analysis,
    decision,
    model: opinion && { at: opinion.at, outcome: opinion.outcome ?? 'waiting', analysis: opinion.analysis },
    mode,
    can: abilitiesOf(state, world, agent),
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
