import { dueAt, elapsed } from '../domain/clock.ts';
import { plural } from '../domain/text.ts';
import { type Teammate, writeDigest } from '../messages/digest.ts';
import { openCase, resolveCase, tellPerson } from './incidents.ts';
import { gapAfter } from './ladders.ts';
import { canBeMessaged, mayHearAt, queueMessage, typingObstacle } from './queue.ts';
import { silenceOver } from './silences.ts';
import type { Agent, LeadWatch } from './state.ts';
import { isLead, isOutOfWork, isRestingLead, troubleOf } from './trouble.ts';
import { type Turn, thresholdsOf, wakeBy } from './turn.ts';

const MAX_NOTICES = 4;
const MAX_NEWS = 5;

type Spell = NonNullable<LeadWatch['spell']>;

/** Keeps a teammate's escalation for the lead's next notice. */
export function tellLead(turn: Turn, about: Agent, news: string): void {
  const { lead } = turn.fleet;
  if (turn.relay.lead !== undefined && !isLead(turn, about)) lead.news = [...lead.news, news].slice(-MAX_NEWS);
}

/** Tells the lead who is out of work or in trouble: seldom, more firmly each time, and in the end a person instead. */
export function careForLead(turn: Turn): void {
  if (turn.relay.lead === undefined) return;
  const watch = turn.fleet.lead;
  const lead = turn.fleet.agents.find((agent) => isLead(turn, agent));
  const team = turn.fleet.agents.filter((agent) => agent !== lead);
  const spare = team.filter((agent) => isOutOfWork(agent) && !silenceOver(turn, agent.name, 'done'));
  const spell = followSpell(turn, team, spare);
  if (!spell) return;

  const { reminderBackoff, escalationThreshold } = thresholdsOf(turn, lead);
  const digestAt =
    spell.lastDigestAt === undefined
      ? spell.since
      : dueAt(turn.clock, spell.lastDigestAt, gapAfter(reminderBackoff, spell.digests - 1));
  const digestDue = spare.length > 0 && turn.now >= digestAt;
  wakeBy(turn, digestAt);

  if (spell.notices < MAX_NOTICES && lead && canListen(turn, lead)) {
    wakeBy(turn, mayHearAt(turn, lead));
    if ((digestDue || watch.news.length > 0) && turn.now >= mayHearAt(turn, lead))
      notify(turn, lead, spell, spare, team);
  } else if (digestDue && lead?.episode === undefined) {
    // A lead with an incident of its own has already brought a person.
    const unheardFor = spell.notices < MAX_NOTICES ? escalationThreshold : 0;
    const escalateAt = dueAt(turn.clock, digestAt, unheardFor);
    if (turn.now >= escalateAt) escalateTeam(turn, spell, spare);
    wakeBy(turn, escalateAt);
  }
}

/** Opens a spell on something new, and ends it once its teammates have been put to work or have gone. */
function followSpell(turn: Turn, team: Agent[], spare: Agent[]): Spell | undefined {
  const watch = turn.fleet.lead;
  const spareNames = new Set(spare.map(({ name }) => name));
  const byName = new Map(team.map((agent) => [agent.name, agent]));
  const stillSpare = watch.announced.filter((name) => spareNames.has(name) || !hasMovedOn(turn, byName.get(name)));
  const answered = stillSpare.length < watch.announced.length;
  const troubled = team.some(({ episode }) => episode !== undefined);
  watch.announced = stillSpare;
  if (!troubled) watch.news = [];
  if (watch.spell && (answered || (stillSpare.length === 0 && !troubled))) {
    watch.spell = undefined;
    const open = turn.fleet.cases.find(({ incident }) => incident.condition === 'done');
    if (open) resolveCase(turn, open, 'recovered');
  }

  const announced = new Set(stillSpare);
  const dueTimes = spare.map((agent) => dueAt(turn.clock, agent.assessment.since, turn.config.leadDigestDelay));
  const fresh = spare.filter((agent, index) => !announced.has(agent.name) && turn.now >= (dueTimes[index] ?? 0));
  for (const at of dueTimes) wakeBy(turn, at);
  watch.announced.push(...fresh.map(({ name }) => name));
  if (fresh.length > 0 || watch.news.length > 0) watch.spell ??= { since: turn.now, notices: 0, digests: 0, told: [] };
  return watch.spell;
}

/** A moment's stir is not new work, or each reply to the lead would start the digests over. */
function hasMovedOn(turn: Turn, agent: Agent | undefined): boolean {
  if (agent?.process !== 'running' || agent.stopped) return true;
  const { work, analysis } = agent.assessment;
  const lasted = elapsed(turn.clock, agent.span?.from ?? turn.now) >= thresholdsOf(turn, agent).recoveryWindow;
  return work === 'unfinished' && analysis.status === 'working' && lasted;
}

function canListen(turn: Turn, lead: Agent): boolean {
  if (lead.stopped || lead.episode || lead.probation || lead.jobs.length > 0 || lead.readAt < turn.now) return false;
  if ((troubleOf(lead) && !isRestingLead(turn, lead)) || silenceOver(turn, lead.name, 'done')) return false;
  return canBeMessaged(lead) && !typingObstacle(lead);
}

function notify(turn: Turn, lead: Agent, spell: Spell, spare: Agent[], team: Agent[]): void {
  const watch = turn.fleet.lead;
  const told = new Set(spell.told);
  const teammates: Teammate[] = spare.map(({ name, assessment }) => ({
    name,
    idleFor: elapsed(turn.clock, assessment.since),
    isNew: !told.has(name),
  }));
  const body = writeDigest({
    level: spell.digests,
    teammates,
    news: watch.news,
    suggestions: suggestTasks(turn, team),
  });
  const reason = spare.length > 0 ? `${plural(spare.length, 'teammate')} out of work` : 'a teammate was escalated';
  queueMessage(turn, lead, { type: 'notice', reason }, { body });
  turn.effects.decisions.push({
    agent: lead.name,
    condition: lead.assessment.analysis.condition,
    decision: 'digest',
    text: `Telling the lead: ${reason}.`,
    evidence: watch.news,
  });
  watch.news = [];
  spell.notices++;
  if (spare.length === 0) return;
  Object.assign(spell, { digests: spell.digests + 1, lastDigestAt: turn.now, told: spare.map(({ name }) => name) });
  wakeBy(turn, turn.now + gapAfter(thresholdsOf(turn, lead).reminderBackoff, spell.digests - 1));
}

function suggestTasks(turn: Turn, team: Agent[]): string[] {
  const blocked = team.flatMap(({ ledger, name }) =>
    ledger.blocked ? [`take over from ${name}: ${ledger.task}`] : [],
  );
  const situations = team.map(({ name }) => turn.situation(name));
  const failing = situations.flatMap(({ failingTests }) =>
    failingTests ? [`fix failing tests (${failingTests})`] : [],
  );
  const nextSteps = situations.flatMap(({ trail }) => trail?.nextSteps ?? []);
  const taken = new Set(team.map(({ task }) => task));
  return [...new Set([...blocked, ...failing, ...nextSteps, ...turn.relay.backlog.filter((task) => !taken.has(task))])];
}

function escalateTeam(turn: Turn, spell: Spell, spare: Agent[]): void {
  if (turn.fleet.cases.some(({ incident }) => incident.condition === 'done')) return;
  const reason =
    spell.notices > 0
      ? `${turn.relay.lead} has had ${plural(spell.notices, 'notice')} and has assigned nothing.`
      : `The lead, ${turn.relay.lead}, cannot be reached.`;
  const agents = spare.map(({ name }) => name);
  const open = openCase(turn, {
    agents,
    condition: 'done',
    severity: 'info',
    reason,
    evidence: [],
    since: spell.since,
  });
  tellPerson(turn, open, reason);
}
