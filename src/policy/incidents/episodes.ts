import { causeBehind, statusOf } from '../../conditions/index.ts';
import { MAX_REMINDERS } from '../../conditions/ladder.ts';
import type { Condition } from '../../domain/analysis.ts';
import { MINUTE } from '../../domain/duration.ts';
import type { Resolution, Severity } from '../../domain/incident.ts';
import { describeCondition } from '../../messages/conditions.ts';
import { lastStep } from '../jobs/credit.ts';
import { withdrawReminders } from '../jobs/queue.ts';
import { learnFrom } from '../ladder/lessons.ts';
import type { Agent, Episode, OpenIncident } from '../state.ts';
import type { Transaction } from '../transaction.ts';
import { isDialog, isOutsideCause, progressedSince, troubleOf, troubleReason, troubleSince } from '../trouble.ts';
import {
  incidentById,
  openIncident,
  raiseSeverity,
  resolveIncident,
  saveIncident,
  setMembers,
  tellPerson,
} from './incidents.ts';

/** Reminders have had their chance once this many incidents on one task, in one run, have gone before. */
const INCIDENTS_WITH_REMINDERS = 2;
const SAME_CAUSE_WITHIN = 15 * MINUTE;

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
    steps: [],
  };
  if (!before || before.condition !== trouble) countTrouble(agent, trouble, !before);
  if (before && asksAgain(agent, before, trouble)) {
    before.escalatedFor = before.escalatedFor.filter((condition) => condition !== trouble);
    before.askedAgainAt = tx.now;
    if (open.incident.agent !== null && before.condition === trouble) open.incident.changedAt = tx.now;
  }
  agent.episode = episode;
  Object.assign(episode, { condition: trouble, particulars: agent.assessment.particulars, troubleAt: tx.now });
  episode.recoveringSince = undefined;
  if (isOutsideCause(trouble)) episode.outsideCause = { condition: trouble, at: tx.now };
  if (current && current !== open) {
    Object.assign(episode, { incidentId: open.incident.id, escalatedFor: [] });
    if (!leave(tx, current, agent, episode)) resolveIncident(tx, current, 'merged');
  }
  if (episode.nudges.length < MAX_REMINDERS && remindersIn(open, agent, episode).length >= MAX_REMINDERS) {
    episode.skipsReminders = true;
  }
  return [episode, open];
}

/** Its last question was answered, so nobody knows of this one. */
function asksAgain({ assessment }: Agent, episode: Episode, trouble: Condition): boolean {
  const askedBefore = isDialog(episode.condition) || episode.escalatedFor.some(isDialog);
  if (!isDialog(trouble) || !askedBefore) return false;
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
  if (!open || leave(tx, open, agent, episode)) return;
  resolveIncident(tx, open, resolution, recovered ? lastStep(episode) : undefined);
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

function membersOf(tx: Transaction, { incident }: OpenIncident, besides?: Agent): Agent[] {
  return tx.fleet.agents.filter((agent) => agent !== besides && agent.episode?.incidentId === incident.id);
}

/** Takes the agent off an incident that others are still in, and says whether it was such a one. */
function leave(tx: Transaction, open: OpenIncident, agent: Agent, episode: Episode): boolean {
  const members = membersOf(tx, open, agent);
  if (members.length === 0) return false;
  keepCount(open, agent, episode);
  setMembers(tx, open, members);
  // Its reason and counts may be those of the agent that has left.
  const speaker = members.find((member) => troubleOf(member) === open.incident.condition);
  if (speaker) describeBy(open, speaker);
  return true;
}

function describeBy({ incident }: OpenIncident, agent: Agent): void {
  Object.assign(incident, { reason: troubleReason(agent), evidence: agent.assessment.analysis.evidence });
}

/** An account's trouble has one cause however long it lasts. A crash today is not the one of last night. */
function sharesCause({ incident }: OpenIncident, agent: Agent, trouble: Condition): boolean {
  if (incident.condition !== trouble) return false;
  const apart = Math.abs(troubleSince(agent) - (incident.changedAt ?? incident.since));
  return causeBehind(trouble) === 'provider' || apart <= SAME_CAUSE_WITHIN;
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

  const alike = shared ? tx.fleet.incidents.filter((open) => sharesCause(open, agent, trouble)) : [];
  const common = alike.find((open) => open.shared) ?? alike[0];
  if (common) return join(tx, common, agent, trouble);

  const { evidence } = agent.assessment.analysis;
  const facts = {
    condition: trouble,
    reason: troubleReason(agent),
    evidence,
    task: agent.task,
    since: troubleSince(agent),
  };
  if (!current || membersOf(tx, current, agent).length > 0) {
    return openIncident(tx, { ...facts, agents: [agent.name], severity: severityOf(trouble, 1) }, shared);
  }
  Object.assign(current.incident, { ...facts, since: current.incident.since, agent: agent.name, agents: [agent.name] });
  current.shared = shared;
  if (!unchanged && statusOf(trouble) === 'blocked' && trouble !== 'rate_limited') beginAnew(current, facts.since);
  else if (!unchanged) current.incident.changedAt = facts.since;
  // Nobody has heard of the earlier trouble, so a limit that follows it need wake nobody.
  if (current.incident.escalatedAt === undefined) current.incident.severity = severityOf(trouble, 1);
  raiseSeverity(tx, current, severityOf(trouble, 1));
  saveIncident(tx, current, true);
  return current;
}

/** What a person has acknowledged or tired of hearing about is not this, so its alerts start over. */
function beginAnew(open: OpenIncident, since: number): void {
  open.incident.changedAt = since;
  if (open.incident.state === 'acknowledged') open.incident.state = 'escalated';
  open.repeats = 0;
}

function join(tx: Transaction, open: OpenIncident, agent: Agent, trouble: Condition): OpenIncident {
  const { incident } = open;
  open.shared = true;
  if (incident.agents.includes(agent.name)) return open;
  setMembers(tx, open, [...membersOf(tx, open), agent]);
  describeBy(open, agent);
  raiseSeverity(tx, open, severityOf(trouble, incident.agents.length));
  // Whoever acknowledged it had not heard of this one. Signing in again, though, mends every agent.
  if (incident.state === 'acknowledged' && causeBehind(trouble) !== 'provider') {
    incident.state = 'escalated';
    tellPerson(tx, open, `Since it was acknowledged, ${agent.name} ${describeCondition(trouble)} too.`);
  }
  return open;
}

function severityOf(condition: Condition, agents: number): Severity {
  if (condition === 'rate_limited') return 'info';
  return condition === 'auth' || condition === 'quota' || agents > 1 ? 'critical' : 'warning';
}

function countTrouble({ health, budget }: Agent, trouble: Condition, isNew: boolean): void {
  const status = statusOf(trouble);
  if (status === 'blocked' || trouble === 'paused') return;
  if (isNew && !isOutsideCause(trouble)) budget.incidentsThisRun++;
  if (causeBehind(trouble) === 'loop') health.loop++;
  else if (status === 'error_loop' || causeBehind(trouble) === 'error') health.error++;
  else health.stuck++;
}
