import { dueAt, elapsed } from '../domain/clock.ts';
import { resolveCase } from './incidents.ts';
import { withdrawJobs } from './queue.ts';
import { silenceOver } from './silences.ts';
import type { Agent, Case, Spell } from './state.ts';
import { isLead, isOutOfWork, isPresent } from './trouble.ts';
import { type Turn, thresholdsOf, wakeBy } from './turn.ts';

export interface Team {
  lead: Agent | undefined;
  mates: Agent[];
  /** Those who have been out of work for `leadDigestDelay`. */
  spare: Agent[];
}

export function teamOf(turn: Turn): Team {
  const lead = turn.fleet.agents.find((agent) => isLead(turn, agent));
  const mates = turn.fleet.agents.filter((agent) => agent !== lead);
  const spare = mates.filter((agent) => {
    if (!isOutOfWork(agent) || silenceOver(turn, agent.name, 'done')) return false;
    const spareAt = dueAt(turn.clock, agent.assessment.since, turn.config.leadDigestDelay);
    wakeBy(turn, spareAt);
    return turn.now >= spareAt;
  });
  return { lead, mates, spare };
}

/** The incident that tells a person of a team out of work. */
export function teamCase(turn: Turn): Case | undefined {
  return turn.fleet.cases.find(({ incident }) => incident.condition === 'done');
}

/** Opens a spell on something new, and ends it once the lead has acted or there is nothing left to act on. */
export function followSpell(turn: Turn, { lead, mates, spare }: Team): Spell | undefined {
  const watch = turn.fleet.lead;
  const announced = new Set(watch.announced);
  const known = mates.filter(({ name }) => announced.has(name));
  const putToWork = known.some((agent) => isBackAtWork(turn, agent));
  const waiting = new Set(known.filter((agent) => isPresent(agent) && !isBackAtWork(turn, agent)));
  const troubled = new Set(mates.flatMap(({ episode, name }) => (episode ? [name] : [])));
  watch.news = watch.news.filter(({ agent }) => troubled.has(agent));

  const { spell } = watch;
  if (spell && (putToWork || known.some(({ stopped }) => stopped) || waiting.size + troubled.size === 0)) {
    const open = teamCase(turn);
    // Whoever the lead knowingly left without work is let be. Anyone else is still news.
    const told = new Set([...spell.told, ...(open?.incident.agents ?? [])]);
    for (const agent of waiting) if (!told.has(agent.name)) waiting.delete(agent);
    if (lead) withdrawJobs(turn, lead, 'it was out of date', ({ actionId }) => actionId === spell.lastNoticeId);
    if (open) resolveCase(turn, open, putToWork ? 'recovered' : 'finished');
    watch.spell = undefined;
  }

  const newcomers = spare.filter((agent) => !waiting.has(agent));
  watch.announced = [...waiting, ...newcomers].map(({ name }) => name);
  if (newcomers.length > 0 || watch.news.length > 0)
    watch.spell ??= { since: turn.now, notices: 0, digests: 0, told: [] };
  return watch.spell;
}

/** A moment's stir is not new work, or each reply to the lead would start the digests over. */
function isBackAtWork(turn: Turn, agent: Agent): boolean {
  const { work, analysis } = agent.assessment;
  if (work !== 'unfinished' || analysis.status !== 'working') return false;
  return elapsed(turn.clock, agent.span?.from ?? turn.now) >= thresholdsOf(turn, agent).recoveryWindow;
}
