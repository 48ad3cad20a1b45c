import { type Condition, STATUS_OF } from '../domain/analysis.ts';
import { dueAt } from '../domain/clock.ts';
import { formatDuration } from '../domain/duration.ts';
import { withFullStop } from '../domain/text.ts';
import { endEpisode, enterEpisode } from './episodes.ts';
import { caseById, raiseSeverity, tellPerson } from './incidents.ts';
import { withdrawReminders } from './queue.ts';
import { concludeRecovery } from './restarts.ts';
import type { Agent, Decision, Episode, Probation } from './state.ts';
import { progressedSince, troubleOf } from './trouble.ts';
import { type Turn, thresholdsOf, wakeBy } from './turn.ts';

/** For an agent in an episode whose trouble is not showing. Only progress that lasts ends the episode. */
export function watchRecovery(turn: Turn, agent: Agent, episode: Episode, waitsForTeam: boolean): Decision {
  const { assessment } = agent;
  const { condition } = assessment.analysis;
  const underWay = waitsForTeam || (assessment.busy && troubleOf(agent) === undefined);
  if (troubleOf(agent) === undefined && (assessment.work !== 'unfinished' || condition === 'paused')) {
    concludeRecovery(agent, 'recovered');
    endEpisode(turn, agent, assessment.work === 'finished' ? 'finished' : 'recovered');
    return { name: 'resolved', text: condition === 'paused' ? 'It has declared a wait.' : 'It has no work left.' };
  }
  // Once a dialog is answered or a limit lifts, a long quiet command is work enough.
  const unblocked = waitsForTeam || (underWay && STATUS_OF[episode.condition] === 'blocked');
  if (!unblocked && !progressedSince(assessment, episode.troubleAt)) {
    return { name: 'watching', text: 'Waiting for real progress; a reply alone does not count.' };
  }
  if (episode.recoveringSince === undefined) {
    episode.recoveringSince = unblocked ? turn.now : (assessment.lastProgressAt ?? turn.now);
    episode.wayOut = turn.situation(agent.name).steps.findLast((step) => step.action)?.action;
    withdrawReminders(turn, agent, 'the agent moved on first');
  }
  const { recoveryWindow } = thresholdsOf(turn, agent);
  const lastsAt = dueAt(turn.clock, episode.recoveringSince, recoveryWindow);
  if (turn.now >= lastsAt && (underWay || progressedSince(assessment, lastsAt - 1))) {
    concludeRecovery(agent, 'recovered');
    endEpisode(turn, agent, 'recovered');
    return { name: 'resolved', text: `Progress has lasted ${formatDuration(recoveryWindow)}.` };
  }
  wakeBy(turn, lastsAt);
  return { name: 'recovering', text: `It is moving again; that must last ${formatDuration(recoveryWindow)}.` };
}

export function graceEndsAt(turn: Turn, agent: Agent, probation: Probation): number {
  const { restartGrace, responseTimeout } = thresholdsOf(turn, agent);
  return dueAt(turn.clock, probation.since, Math.min(restartGrace, responseTimeout));
}

/** After its grace, a new process must have shown that it works. */
export function judgeProbation(turn: Turn, agent: Agent, probation: Probation, ripeTrouble?: Condition): void {
  const { assessment } = agent;
  const trouble = troubleOf(agent);
  const atEase = trouble === undefined && (assessment.busy || assessment.analysis.condition !== 'working');
  const works = !probation.expectsWork || atEase || progressedSince(assessment, probation.since);
  if (assessment.work === 'finished' && trouble === undefined) concludeRecovery(agent, 'recovered');
  else if (agent.process !== 'running') failRecovery(turn, agent, 'the new process is gone');
  else if (ripeTrouble) failRecovery(turn, agent, assessment.analysis.reason);
  else if (!works) failRecovery(turn, agent, 'the new process has made no progress');
  else if (!agent.episode) concludeRecovery(agent, 'recovered');
}

export function failRecovery(turn: Turn, agent: Agent, why: string): void {
  concludeRecovery(agent, 'failed', why);
  const open =
    caseById(turn, agent.episode?.incidentId) ?? enterEpisode(turn, agent, troubleOf(agent) ?? 'idle', false)[1];
  const trouble = troubleOf(agent) ?? 'idle';
  if (agent.episode && !agent.episode.escalatedFor.includes(trouble)) agent.episode.escalatedFor.push(trouble);
  raiseSeverity(turn, open, 'critical');
  tellPerson(turn, open, `Restarting ${agent.name} did not work: ${withFullStop(why)}`);
}
