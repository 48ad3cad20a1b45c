import { dueAt, elapsed } from '../../domain/clock.ts';
import { resolveIncident } from '../incidents/incidents.ts';
import { silenceOver } from '../incidents/silences.ts';
import { withdrawJobs } from '../jobs/queue.ts';
import { isStopped } from '../life.ts';
import type { Agent, NoticeRound, OpenIncident } from '../state.ts';
import { type Transaction, thresholdsOf, wakeBy } from '../transaction.ts';
import { isLead, isOutOfWork, isPresent } from '../trouble.ts';

export interface Team {
  lead: Agent | undefined;
  mates: Agent[];
  /** Those who have been out of work for `leadDigestDelay`. */
  spare: Agent[];
}

export function teamOf(tx: Transaction): Team {
  const lead = tx.fleet.agents.find((agent) => isLead(tx, agent));
  const mates = tx.fleet.agents.filter((agent) => agent !== lead);
  const spare = mates.filter((agent) => {
    if (!isOutOfWork(agent) || silenceOver(tx, agent.name, 'done')) return false;
    const spareAt = dueAt(tx.clock, agent.assessment.since, tx.config.leadDigestDelay);
    wakeBy(tx, spareAt);
    return tx.now >= spareAt;
  });
  return { lead, mates, spare };
}

/** The incident that tells a person of a team out of work. */
export function teamIncident(tx: Transaction): OpenIncident | undefined {
  return tx.fleet.incidents.find(({ incident }) => incident.condition === 'done');
}

/** Opens a round of notices on something new, and ends it once the lead has acted or there is nothing left to act on. */
export function followRound(tx: Transaction, { lead, mates, spare }: Team): NoticeRound | undefined {
  const watch = tx.fleet.lead;
  const announced = new Set(watch.announced);
  const known = mates.filter(({ name }) => announced.has(name));
  const putToWork = known.some((agent) => isBackAtWork(tx, agent));
  const waiting = new Set(known.filter((agent) => isPresent(agent) && !isBackAtWork(tx, agent)));
  const troubled = new Set(mates.flatMap(({ episode, name }) => (episode ? [name] : [])));
  watch.news = watch.news.filter(({ agent }) => troubled.has(agent));

  const { round } = watch;
  if (round && (putToWork || known.some(isStopped) || waiting.size + troubled.size === 0)) {
    const open = teamIncident(tx);
    // Whoever the lead knowingly left without work is let be. Anyone else is still news.
    const told = new Set([...round.told, ...(open?.incident.agents ?? [])]);
    for (const agent of waiting) if (!told.has(agent.name)) waiting.delete(agent);
    if (lead) withdrawJobs(tx, lead, 'it was out of date', ({ actionId }) => actionId === round.lastNoticeId);
    if (open) resolveIncident(tx, open, putToWork ? 'recovered' : 'finished');
    watch.round = undefined;
  }

  const newcomers = spare.filter((agent) => !waiting.has(agent));
  watch.announced = [...waiting, ...newcomers].map(({ name }) => name);
  if (newcomers.length > 0 || watch.news.length > 0)
    watch.round ??= { since: tx.now, notices: 0, digests: 0, told: [] };
  return watch.round;
}

/** A moment's stir is not new work, or each reply to the lead would start the digests over. */
function isBackAtWork(tx: Transaction, agent: Agent): boolean {
  const { work, analysis } = agent.assessment;
  if (work !== 'unfinished' || analysis.status !== 'working') return false;
  return elapsed(tx.clock, agent.span?.from ?? tx.now) >= thresholdsOf(tx, agent).recoveryWindow;
}
