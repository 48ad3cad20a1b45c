import { type Condition, STATUS_OF } from '../../domain/analysis.ts';
import type { Resolution, Severity } from '../../domain/incident.ts';
import { withdrawReminders } from '../jobs/queue.ts';
import { learnFrom } from '../ladder/lessons.ts';
import { MAX_REMINDERS } from '../ladders.ts';
import type { Agent, Episode, OpenIncident } from '../state.ts';
import type { Transaction } from '../transaction.ts';
import { isOutsideCause, progressedSince, troubleReason, troubleSince } from '../trouble.ts';
import { incidentById, openIncident, raiseSeverity, resolveIncident, saveIncident } from './incidents.ts';

/** Reminders have had their chance once this many incidents on one task, in one run, have gone before. */
const INCIDENTS_WITH_REMINDERS = 2;

/** Puts the agent in the right incident for its trouble. An episode under way keeps its counters, whatever changes. */
export function enterEpisode(
  tx: Transaction,
  agent: Agent,
  trouble: Condition,
  shared: boolean,
): [Episode, OpenIncident] {
  const before = agent.episode;
  const current = incidentById(tx, before?.incidentId);
  const open = incidentFor(tx, agent, trouble, shared, current);
  const episode: Episode = before ?? {
    incidentId: open.incident.id,
    condition: trouble,
    particulars: {},
    troubleAt: tx.now,
    nudges: [],
    skipsReminders: agent.budget.incidentsThisRun >= INCIDENTS_WITH_REMINDERS && !isOutsideCause(trouble),
    escalatedFor: [],
    heldBack: [],
  };
  if (!before || before.condition !== trouble) countTrouble(agent, trouble, !before);
  if (before && asksAgain(agent, before, trouble)) {
    before.escalatedFor = before.escalatedFor.filter((condition) => condition !== trouble);
    before.askedAgainAt = tx.now;
    if (open.incident.agent !== null && before.condition === trouble) open.changedAt = tx.now;
  }
  agent.episode = episode;
  Object.assign(episode, { condition: trouble, particulars: agent.assessment.particulars, troubleAt: tx.now });
  episode.recoveringSince = undefined;
  if (isOutsideCause(trouble)) episode.outsideCause = { condition: trouble, at: tx.now };
  if (current && current !== open) {
    Object.assign(episode, { incidentId: open.incident.id, escalatedFor: [] });
    if (hasMembers(tx, current)) keepCount(current, agent, episode);
    else resolveIncident(tx, current, 'merged');
  }
  if (episode.nudges.length < MAX_REMINDERS && remindersIn(open, agent, episode).length >= MAX_REMINDERS) {
    episode.skipsReminders = true;
  }
  return [episode, open];
}

/** Its last question was answered, so nobody knows of this one. */
function asksAgain({ assessment }: Agent, episode: Episode, trouble: Condition): boolean {
  if (trouble !== 'asking' && trouble !== 'permission_prompt') return false;
  const differs = assessment.particulars.subject !== episode.particulars.subject;
  return episode.recoveringSince !== undefined || (differs && progressedSince(assessment, episode.troubleAt));
}

export function endEpisode(tx: Transaction, agent: Agent, resolution: Resolution): void {
  const { episode } = agent;
  if (!episode) return;
  withdrawReminders(tx, agent, 'the incident ended first');
  agent.episode = undefined;
  agent.modelCalls = 0;
  const recovered = resolution === 'recovered' || resolution === 'finished';
  if (recovered) learnFrom(tx, episode);
  const open = incidentById(tx, episode.incidentId);
  if (!open) return;
  if (hasMembers(tx, open)) keepCount(open, agent, episode);
  else resolveIncident(tx, open, resolution, recovered ? episode.lastStep : undefined);
}

/** An agent can leave a shared incident and fall into it again. That earns it no further reminders. */
function keepCount(open: OpenIncident, agent: Agent, episode: Episode): void {
  const others = (open.reminded ?? []).filter(({ name }) => name !== agent.name);
  open.reminded = [...others, { name: agent.name, actionIds: remindersIn(open, agent, episode).slice(-MAX_REMINDERS) }];
}

function remindersIn({ reminded }: OpenIncident, agent: Agent, { nudges }: Episode): string[] {
  const earlier = reminded?.find(({ name }) => name === agent.name)?.actionIds ?? [];
  return [...new Set([...earlier, ...nudges.map(({ actionId }) => actionId)])];
}

function hasMembers(tx: Transaction, open: OpenIncident, besides?: Agent): boolean {
  return tx.fleet.agents.some((agent) => agent !== besides && agent.episode?.incidentId === open.incident.id);
}

function incidentFor(
  tx: Transaction,
  agent: Agent,
  trouble: Condition,
  shared: boolean,
  current: OpenIncident | undefined,
): OpenIncident {
  const unchanged = current?.incident.condition === trouble;
  // An incident that a person has already heard of stays as it is.
  if (current && unchanged && (current.shared || !shared || current.alertedAt !== undefined)) return current;

  const alike = shared ? tx.fleet.incidents.filter(({ incident }) => incident.condition === trouble) : [];
  const common = alike.find((open) => open.shared) ?? alike[0];
  if (common) return join(tx, common, agent);

  const { evidence } = agent.assessment.analysis;
  const facts = {
    condition: trouble,
    reason: troubleReason(agent),
    evidence,
    task: agent.task,
    since: troubleSince(agent),
  };
  if (!current || hasMembers(tx, current, agent)) {
    return openIncident(tx, { ...facts, agents: [agent.name], severity: severityOf(trouble, 1) }, shared);
  }
  Object.assign(current.incident, { ...facts, since: current.incident.since, agent: agent.name, agents: [agent.name] });
  current.shared = shared;
  if (!unchanged) current.changedAt = facts.since;
  // Nobody has heard of the earlier trouble, so a limit that follows it need wake nobody.
  if (current.incident.escalatedAt === undefined) current.incident.severity = severityOf(trouble, 1);
  raiseSeverity(tx, current, severityOf(trouble, 1));
  saveIncident(tx, current, true);
  return current;
}

function join(tx: Transaction, open: OpenIncident, agent: Agent): OpenIncident {
  const { incident } = open;
  open.shared = true;
  if (incident.agents.includes(agent.name)) return open;
  Object.assign(incident, { agent: null, agents: [...incident.agents, agent.name], task: undefined });
  open.handoff = undefined;
  raiseSeverity(tx, open, severityOf(incident.condition as Condition, incident.agents.length));
  saveIncident(tx, open);
  return open;
}

function severityOf(condition: Condition, agents: number): Severity {
  if (condition === 'rate_limited') return 'info';
  return condition === 'auth' || condition === 'quota' || agents > 1 ? 'critical' : 'warning';
}

function countTrouble({ health, budget }: Agent, trouble: Condition, isNew: boolean): void {
  const status = STATUS_OF[trouble];
  if (status === 'blocked') return;
  if (isNew && !isOutsideCause(trouble)) budget.incidentsThisRun++;
  if (trouble === 'loop') health.loop++;
  else if (status === 'error_loop' || trouble === 'critical_error' || trouble === 'exited') health.error++;
  else health.stuck++;
}
