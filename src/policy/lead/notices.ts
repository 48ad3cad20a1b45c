import { gapAfter } from '../../conditions/ladder.ts';
import { CONFIDENT } from '../../domain/analysis.ts';
import { dueAt, elapsed } from '../../domain/clock.ts';
import { plural, withFullStop } from '../../domain/text.ts';
import { writeDigest } from '../../messages/digest.ts';
import { openIncident, saveIncident, tellPerson } from '../incidents/incidents.ts';
import { silenceOver } from '../incidents/silences.ts';
import { actionById, canBeMessaged, mayHearAt, queueMessage, typingObstacle } from '../jobs/queue.ts';
import { whyHeld } from '../life.ts';
import type { Agent, NoticeRound } from '../state.ts';
import { type Transaction, thresholdsOf, wakeBy } from '../transaction.ts';
import { isLead, isPresent, isRestingLead, troubleOf } from '../trouble.ts';
import { followRound, type Team, teamIncident, teamOf } from './team.ts';

const MAX_NOTICES = 4;
const MAX_NEWS = 5;

/** Keeps a teammate's latest escalation for the lead's next notice. */
export function tellLead(tx: Transaction, about: Agent, text: string): void {
  const { lead } = tx.fleet;
  if (tx.relay.lead === undefined || isLead(tx, about)) return;
  const others = lead.news.filter(({ agent }) => agent !== about.name);
  lead.news = [...others, { agent: about.name, text }].slice(-MAX_NEWS);
}

/** Tells the lead who is out of work or in trouble: seldom, more firmly each time, and in the end a person instead. */
export function decideForLead(tx: Transaction): void {
  if (tx.relay.lead === undefined) return;
  const team = teamOf(tx);
  const round = followRound(tx, team);
  if (!round) return;

  const { lead, spare } = team;
  const dueSince = digestAt(tx, lead, round);
  const digestDue = spare.length > 0 && tx.now >= dueSince;
  const pointless = lead && whyNoticesAreOver(lead, round);
  const listens = lead !== undefined && !pointless && canListen(tx, lead);
  // A lead with an incident of its own has already brought a person.
  if (digestDue && !lead?.episode) {
    const reason = pointless ?? (lead && whyLastNoticeWasLost(lead, round));
    const givesUpAt = dueAt(tx.clock, dueSince, thresholdsOf(tx, lead).escalationThreshold);
    if (reason) escalateTeam(tx, round, spare, reason);
    else if (!listens && tx.now >= givesUpAt) escalateTeam(tx, round, spare, whyOutOfReach(tx, lead));
    wakeBy(tx, givesUpAt);
  }
  if (listens && (digestDue || tx.fleet.lead.news.length > 0)) {
    if (tx.now >= mayHearAt(tx, lead)) notify(tx, lead, round, team);
    else wakeBy(tx, mayHearAt(tx, lead));
  }
  wakeBy(tx, digestAt(tx, lead, round));
}

function digestAt(tx: Transaction, lead: Agent | undefined, { since, digests, lastDigestAt }: NoticeRound): number {
  if (lastDigestAt === undefined) return since;
  return dueAt(tx.clock, lastDigestAt, gapAfter(thresholdsOf(tx, lead).reminderBackoff, digests - 1));
}

function canListen(tx: Transaction, lead: Agent): boolean {
  if (
    !isPresent(lead) ||
    lead.episode ||
    lead.life.stage === 'starting' ||
    lead.jobs.length > 0 ||
    lead.readAt < tx.now
  )
    return false;
  if ((troubleOf(lead) && !isRestingLead(tx, lead)) || silenceOver(tx, lead.name, 'done')) return false;
  return !whyHeld(lead) && canBeMessaged(lead) && !typingObstacle(lead);
}

function whyNoticesAreOver(lead: Agent, round: NoticeRound): string | undefined {
  const { condition, confidence } = lead.assessment.analysis;
  const answered = round.digests > 0 && actionById(lead, round.lastNoticeId)?.outcome === 'answered';
  if (answered && condition === 'done' && confidence >= CONFIDENT)
    return `${lead.name} says that the work is finished.`;
  if (round.notices < MAX_NOTICES) return undefined;
  return (
    whyLastNoticeWasLost(lead, round) ?? `${lead.name} has had ${plural(round.notices, 'notice')}, and gets no more.`
  );
}

function whyLastNoticeWasLost(lead: Agent, round: NoticeRound): string | undefined {
  const { outcome, detail = 'it was not delivered' } = actionById(lead, round.lastNoticeId) ?? {};
  if (outcome !== 'skipped' && outcome !== 'failed') return undefined;
  return `The last notice did not reach ${lead.name}: ${withFullStop(detail)}`;
}

function whyOutOfReach(tx: Transaction, lead: Agent | undefined): string {
  return `The lead, ${tx.relay.lead}, ${lead && isPresent(lead) ? 'cannot be sent a notice' : 'is not running'}.`;
}

function notify(tx: Transaction, lead: Agent, round: NoticeRound, { mates, spare }: Team): void {
  const news = tx.fleet.lead.news.map(({ text }) => text);
  const told = new Set(round.told);
  const teammates = spare.map(({ name, assessment: { since } }) => ({
    name,
    idleFor: elapsed(tx.clock, since),
    isNew: !told.has(name) || since > (round.lastDigestAt ?? Infinity),
  }));
  const isLast = round.notices === MAX_NOTICES - 1;
  const body = writeDigest({ level: round.digests, isLast, teammates, news, suggestions: suggestTasks(tx, mates) });
  const reason = spare.length > 0 ? `${plural(spare.length, 'teammate')} out of work` : 'a teammate was escalated';
  round.lastNoticeId = queueMessage(tx, lead, { type: 'notice', reason }, { body }).id;
  tx.effects.decisions.push({
    agent: lead.name,
    condition: lead.assessment.analysis.condition,
    decision: 'digest',
    text: `Telling the lead: ${reason}.`,
    evidence: news,
  });
  tx.fleet.lead.news = [];
  round.notices++;
  if (spare.length === 0) return;
  Object.assign(round, { digests: round.digests + 1, lastDigestAt: tx.now, told: spare.map(({ name }) => name) });
}

function suggestTasks(tx: Transaction, mates: Agent[]): string[] {
  const blocked = mates.flatMap(({ budget, name }) =>
    budget.blocked ? [`take over from ${name}: ${budget.task}`] : [],
  );
  // What a teammate at work has yet to do is its own.
  const situations = mates.flatMap((agent) =>
    agent.assessment.work === 'unfinished' && !agent.budget.blocked ? [] : [tx.situation(agent.name)],
  );
  const failing = situations.flatMap(({ failingTests }) =>
    failingTests ? [`fix failing tests (${failingTests})`] : [],
  );
  const nextSteps = situations.flatMap(({ trail }) => trail?.nextSteps ?? []);
  const taken = new Set(mates.map(({ task }) => task));
  return [...new Set([...blocked, ...failing, ...nextSteps, ...tx.relay.backlog.filter((task) => !taken.has(task))])];
}

/** One incident, to which those who run out of work later are added. */
function escalateTeam(tx: Transaction, { since }: NoticeRound, spare: Agent[], reason: string): void {
  const open = teamIncident(tx);
  const agents = [...new Set([...(open?.incident.agents ?? []), ...spare.map(({ name }) => name)])];
  if (!open) {
    tellPerson(
      tx,
      openIncident(tx, { agents, condition: 'done', severity: 'info', reason, evidence: [], since }),
      reason,
    );
  } else if (agents.length > open.incident.agents.length) {
    Object.assign(open.incident, { agent: null, agents });
    saveIncident(tx, open);
  }
}
