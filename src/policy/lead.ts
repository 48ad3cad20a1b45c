import { CONFIDENT } from '../domain/analysis.ts';
import { dueAt, elapsed } from '../domain/clock.ts';
import { plural, withFullStop } from '../domain/text.ts';
import { writeDigest } from '../messages/digest.ts';
import { openCase, saveIncident, tellPerson } from './incidents.ts';
import { gapAfter } from './ladders.ts';
import { actionById, canBeMessaged, mayHearAt, queueMessage, typingObstacle } from './queue.ts';
import { silenceOver } from './silences.ts';
import { followSpell, type Team, teamCase, teamOf } from './spell.ts';
import type { Agent, Spell } from './state.ts';
import { isLead, isPresent, isRestingLead, troubleOf } from './trouble.ts';
import { type Turn, thresholdsOf, wakeBy } from './turn.ts';

const MAX_NOTICES = 4;
const MAX_NEWS = 5;

/** Keeps a teammate's latest escalation for the lead's next notice. */
export function tellLead(turn: Turn, about: Agent, text: string): void {
  const { lead } = turn.fleet;
  if (turn.relay.lead === undefined || isLead(turn, about)) return;
  const others = lead.news.filter(({ agent }) => agent !== about.name);
  lead.news = [...others, { agent: about.name, text }].slice(-MAX_NEWS);
}

/** Tells the lead who is out of work or in trouble: seldom, more firmly each time, and in the end a person instead. */
export function careForLead(turn: Turn): void {
  if (turn.relay.lead === undefined) return;
  const team = teamOf(turn);
  const spell = followSpell(turn, team);
  if (!spell) return;

  const { lead, spare } = team;
  const dueSince = digestAt(turn, lead, spell);
  const digestDue = spare.length > 0 && turn.now >= dueSince;
  const pointless = lead && whyNoticesAreOver(lead, spell);
  const listens = lead !== undefined && !pointless && canListen(turn, lead);
  // A lead with an incident of its own has already brought a person.
  if (digestDue && !lead?.episode) {
    const reason = pointless ?? (lead && whyLastNoticeWasLost(lead, spell));
    const givesUpAt = dueAt(turn.clock, dueSince, thresholdsOf(turn, lead).escalationThreshold);
    if (reason) escalateTeam(turn, spell, spare, reason);
    else if (!listens && turn.now >= givesUpAt) escalateTeam(turn, spell, spare, whyOutOfReach(turn, lead));
    wakeBy(turn, givesUpAt);
  }
  if (listens && (digestDue || turn.fleet.lead.news.length > 0)) {
    if (turn.now >= mayHearAt(turn, lead)) notify(turn, lead, spell, team);
    else wakeBy(turn, mayHearAt(turn, lead));
  }
  wakeBy(turn, digestAt(turn, lead, spell));
}

function digestAt(turn: Turn, lead: Agent | undefined, { since, digests, lastDigestAt }: Spell): number {
  if (lastDigestAt === undefined) return since;
  return dueAt(turn.clock, lastDigestAt, gapAfter(thresholdsOf(turn, lead).reminderBackoff, digests - 1));
}

function canListen(turn: Turn, lead: Agent): boolean {
  if (!isPresent(lead) || lead.episode || lead.probation || lead.jobs.length > 0 || lead.readAt < turn.now)
    return false;
  if ((troubleOf(lead) && !isRestingLead(turn, lead)) || silenceOver(turn, lead.name, 'done')) return false;
  return canBeMessaged(lead) && !typingObstacle(lead);
}

function whyNoticesAreOver(lead: Agent, spell: Spell): string | undefined {
  const { condition, confidence } = lead.assessment.analysis;
  const answered = spell.digests > 0 && actionById(lead, spell.lastNoticeId)?.outcome === 'answered';
  if (answered && condition === 'done' && confidence >= CONFIDENT)
    return `${lead.name} says that the work is finished.`;
  if (spell.notices < MAX_NOTICES) return undefined;
  return (
    whyLastNoticeWasLost(lead, spell) ?? `${lead.name} has had ${plural(spell.notices, 'notice')}, and gets no more.`
  );
}

function whyLastNoticeWasLost(lead: Agent, spell: Spell): string | undefined {
  const { outcome, detail = 'it was not delivered' } = actionById(lead, spell.lastNoticeId) ?? {};
  if (outcome !== 'skipped' && outcome !== 'failed') return undefined;
  return `The last notice did not reach ${lead.name}: ${withFullStop(detail)}`;
}

function whyOutOfReach(turn: Turn, lead: Agent | undefined): string {
  return `The lead, ${turn.relay.lead}, ${lead && isPresent(lead) ? 'cannot be sent a notice' : 'is not running'}.`;
}

function notify(turn: Turn, lead: Agent, spell: Spell, { mates, spare }: Team): void {
  const news = turn.fleet.lead.news.map(({ text }) => text);
  const told = new Set(spell.told);
  const teammates = spare.map(({ name, assessment: { since } }) => ({
    name,
    idleFor: elapsed(turn.clock, since),
    isNew: !told.has(name) || since > (spell.lastDigestAt ?? Infinity),
  }));
  const isLast = spell.notices === MAX_NOTICES - 1;
  const body = writeDigest({ level: spell.digests, isLast, teammates, news, suggestions: suggestTasks(turn, mates) });
  const reason = spare.length > 0 ? `${plural(spare.length, 'teammate')} out of work` : 'a teammate was escalated';
  spell.lastNoticeId = queueMessage(turn, lead, { type: 'notice', reason }, { body }).id;
  turn.effects.decisions.push({
    agent: lead.name,
    condition: lead.assessment.analysis.condition,
    decision: 'digest',
    text: `Telling the lead: ${reason}.`,
    evidence: news,
  });
  turn.fleet.lead.news = [];
  spell.notices++;
  if (spare.length === 0) return;
  Object.assign(spell, { digests: spell.digests + 1, lastDigestAt: turn.now, told: spare.map(({ name }) => name) });
}

function suggestTasks(turn: Turn, mates: Agent[]): string[] {
  const blocked = mates.flatMap(({ ledger, name }) =>
    ledger.blocked ? [`take over from ${name}: ${ledger.task}`] : [],
  );
  // What a teammate at work has yet to do is its own.
  const situations = mates.flatMap((agent) =>
    agent.assessment.work === 'unfinished' && !agent.ledger.blocked ? [] : [turn.situation(agent.name)],
  );
  const failing = situations.flatMap(({ failingTests }) =>
    failingTests ? [`fix failing tests (${failingTests})`] : [],
  );
  const nextSteps = situations.flatMap(({ trail }) => trail?.nextSteps ?? []);
  const taken = new Set(mates.map(({ task }) => task));
  return [...new Set([...blocked, ...failing, ...nextSteps, ...turn.relay.backlog.filter((task) => !taken.has(task))])];
}

/** One incident, to which those who run out of work later are added. */
function escalateTeam(turn: Turn, { since }: Spell, spare: Agent[], reason: string): void {
  const open = teamCase(turn);
  const agents = [...new Set([...(open?.incident.agents ?? []), ...spare.map(({ name }) => name)])];
  if (!open) {
    tellPerson(
      turn,
      openCase(turn, { agents, condition: 'done', severity: 'info', reason, evidence: [], since }),
      reason,
    );
  } else if (agents.length > open.incident.agents.length) {
    Object.assign(open.incident, { agent: null, agents });
    saveIncident(turn, open);
  }
}
