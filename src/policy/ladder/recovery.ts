import { statusOf } from '../../conditions/index.ts';
import type { Condition } from '../../domain/analysis.ts';
import { dueAt } from '../../domain/clock.ts';
import { formatDuration } from '../../domain/duration.ts';
import { withFullStop } from '../../domain/text.ts';
import { endEpisode, enterEpisode } from '../incidents/episodes.ts';
import { incidentById, raiseSeverity, tellPerson } from '../incidents/incidents.ts';
import { withdrawReminders } from '../jobs/queue.ts';
import type { Agent, Decision, Episode, GracePeriod } from '../state.ts';
import { type Transaction, thresholdsOf, wakeBy } from '../transaction.ts';
import { progressedSince, troubleOf } from '../trouble.ts';
import { wayOutOf } from './lessons.ts';
import { awaitOpinionOnEnding } from './opinion.ts';
import { concludeRecovery } from './restarts.ts';

/** For an agent in an episode whose trouble is not showing. Only progress that lasts ends the episode. */
export function watchRecovery(tx: Transaction, agent: Agent, episode: Episode, waitsForTeam: boolean): Decision {
  const { assessment } = agent;
  const { condition } = assessment.analysis;
  const underWay = waitsForTeam || (assessment.busy && troubleOf(agent) === undefined);
  if (awaitOpinionOnEnding(tx, agent)) return { name: 'consulting', text: 'Asking the model whether it has finished.' };
  if (troubleOf(agent) === undefined && (assessment.work !== 'unfinished' || condition === 'paused')) {
    concludeRecovery(agent, 'recovered');
    endEpisode(
      tx,
      agent,
      assessment.work === 'finished' && !assessment.particulars.unconfirmed ? 'finished' : 'recovered',
    );
    return { name: 'resolved', text: condition === 'paused' ? 'It has declared a wait.' : 'It has no work left.' };
  }
  // Once a dialog is answered or a limit lifts, a long quiet command is work enough.
  const unblocked = waitsForTeam || (underWay && statusOf(episode.condition) === 'blocked');
  if (!unblocked && !progressedSince(assessment, episode.troubleAt)) {
    return { name: 'watching', text: 'Waiting for real progress; a reply alone does not count.' };
  }
  if (episode.recoveringSince === undefined) {
    episode.recoveringSince = unblocked ? tx.now : (assessment.lastProgressAt ?? tx.now);
    withdrawReminders(tx, agent, 'the agent moved on first');
  }
  episode.wayOut ??= wayOutOf(tx, agent, episode);
  const { recoveryWindow } = thresholdsOf(tx, agent);
  const lastsAt = dueAt(tx.clock, episode.recoveringSince, recoveryWindow);
  if (tx.now >= lastsAt && (underWay || progressedSince(assessment, lastsAt - 1))) {
    concludeRecovery(agent, 'recovered');
    endEpisode(tx, agent, 'recovered');
    return { name: 'resolved', text: `Progress has lasted ${formatDuration(recoveryWindow)}.` };
  }
  wakeBy(tx, lastsAt);
  return { name: 'recovering', text: `It is moving again; that must last ${formatDuration(recoveryWindow)}.` };
}

export function graceEndsAt(tx: Transaction, agent: Agent, grace: GracePeriod): number {
  const { restartGrace, responseTimeout } = thresholdsOf(tx, agent);
  return dueAt(tx.clock, grace.since, Math.min(restartGrace, responseTimeout));
}

/** After its grace, a new process must have shown that it works. */
export function judgeGracePeriod(tx: Transaction, agent: Agent, grace: GracePeriod, lastingTrouble?: Condition): void {
  const { assessment } = agent;
  const trouble = troubleOf(agent);
  const atEase = trouble === undefined && (assessment.busy || assessment.analysis.condition !== 'working');
  const works = !grace.expectsWork || atEase || progressedSince(assessment, grace.since);
  if (assessment.work === 'finished' && trouble === undefined) concludeRecovery(agent, 'recovered');
  else if (agent.process !== 'running') failRecovery(tx, agent, 'the new process is gone', 'exited');
  else if (lastingTrouble) failRecovery(tx, agent, assessment.analysis.reason);
  else if (!works) failRecovery(tx, agent, 'the new process has made no progress', 'idle');
  else if (!agent.episode) concludeRecovery(agent, 'recovered');
}

/** `otherwise` is its trouble if none shows. With neither it is unharmed, and whoever asked has had the refusal. */
export function failRecovery(tx: Transaction, agent: Agent, why: string, otherwise?: Condition): void {
  concludeRecovery(agent, 'failed', why);
  const trouble = troubleOf(agent) ?? otherwise;
  const open = incidentById(tx, agent.episode?.incidentId) ?? (trouble && enterEpisode(tx, agent, trouble, false)[1]);
  if (!open) return;
  if (trouble && agent.episode && !agent.episode.escalatedFor.includes(trouble))
    agent.episode.escalatedFor.push(trouble);
  raiseSeverity(tx, open, 'critical');
  tellPerson(tx, open, `Restarting ${agent.name} did not work: ${withFullStop(why)}`);
}
