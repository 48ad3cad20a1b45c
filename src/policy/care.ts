import { type Condition, STATUS_OF } from '../domain/analysis.ts';
import type { Plan } from '../domain/views.ts';
import { writeHandoffRequest } from '../messages/reminder.ts';
import { climb } from './climb.ts';
import { endEpisode, enterEpisode } from './episodes.ts';
import { awaitOpinion, isUnsure, renewAllowance } from './opinion.ts';
import { callOff } from './outcomes.ts';
import { canBeMessaged, mayHearAt, queueMessage, typingObstacle, withdrawJobs } from './queue.ts';
import { graceEndsAt, judgeProbation, watchRecovery } from './recovery.ts';
import { prepareReminder } from './remind.ts';
import { concludeRecovery, restartObstacle } from './restarts.ts';
import { scheduleFor } from './schedule.ts';
import type { Census } from './shared-cause.ts';
import { silenceOver } from './silences.ts';
import type { Agent, Decision } from './state.ts';
import { isRestingLead, progressedSince, troubleOf, wasRemindedOf } from './trouble.ts';
import { type Turn, thresholdsOf, wakeBy } from './turn.ts';

/** Below this the rules are guessing, and nothing is done on their word. */
const ACTIONABLE = 50;

/** Decides what to do about one freshly read agent, and when to look again. */
export function careFor(turn: Turn, census: Census, agent: Agent): void {
  const trouble = actionableTrouble(turn, census, agent);
  callOffForbidden(turn, agent);
  const decision = decideFor(turn, census, agent, trouble);
  if (decision.name !== agent.decision.name || ['remind', 'escalate', 'restart'].includes(decision.name)) {
    const { condition, evidence } = agent.assessment.analysis;
    turn.effects.decisions.push({
      agent: agent.name,
      condition,
      decision: decision.name,
      text: decision.text,
      evidence,
    });
  }
  agent.decision = decision;
  agent.next = trouble && decision.name !== 'silenced' ? planFor(turn, census, agent, trouble) : undefined;
  wakeBy(turn, agent.next?.at);
  wakeBy(turn, agent.assessment.recheckAt);
}

function actionableTrouble(turn: Turn, census: Census, agent: Agent): Condition | undefined {
  const trouble = troubleOf(agent);
  if (agent.dismissed && progressedSince(agent.assessment, agent.dismissed.at)) agent.dismissed = undefined;
  if (agent.assessment.analysis.confidence < ACTIONABLE || agent.dismissed?.condition === trouble) return undefined;
  return waitsForTeam(turn, census, agent) ? undefined : trouble;
}

/** A lead that was stuck must have done something since, before its rest counts as waiting. */
function waitsForTeam(turn: Turn, census: Census, agent: Agent): boolean {
  if (!census.hasTeam || !isRestingLead(turn, agent)) return false;
  const { episode, assessment } = agent;
  if (!episode || progressedSince(assessment, episode.troubleAt)) return true;
  return STATUS_OF[episode.condition] === 'blocked' || episode.condition === 'minimal_replies';
}

/** A job can wait long, for a hook or through an outage, and what allowed it may have changed meanwhile. */
export function callOffForbidden(turn: Turn, agent: Agent): void {
  if (agent.jobs.length === 0) return;
  if (thresholdsOf(turn, agent).mode === 'observe') callOff(turn, agent, 'observe mode', () => true);
  if (!agent.episode || !silenceOver(turn, agent.name, agent.episode.condition)) return;
  callOff(turn, agent, 'silenced', ({ type, by }) => by === 'tracker' && (type === 'remind' || type === 'restart'));
}

function decideFor(turn: Turn, census: Census, agent: Agent, trouble: Condition | undefined): Decision {
  if (agent.jobs.some((job) => job.kind !== 'message')) {
    return { name: 'in_hand', text: 'A start, stop or restart is under way.' };
  }
  if (agent.stopped) {
    withdrawJobs(turn, agent, 'the agent was stopped', () => true);
    concludeRecovery(agent, 'skipped', 'it was stopped on purpose');
    endEpisode(turn, agent, 'stopped');
    return { name: 'stopped', text: 'It was stopped on purpose.' };
  }
  const ripeAt = trouble ? scheduleFor(turn, agent, trouble).ripeAt : Infinity;
  const ripe = ripeAt <= turn.now ? trouble : undefined;
  wakeBy(turn, ripeAt);

  if (agent.probation) {
    const graceEnds = graceEndsAt(turn, agent, agent.probation);
    wakeBy(turn, graceEnds);
    if (turn.now >= graceEnds) judgeProbation(turn, agent, agent.probation, ripe);
    else if (ripe || !agent.episode) return { name: 'grace', text: 'It has just been started, and is given time.' };
  }
  if (ripe) return respond(turn, census, agent, ripe);
  if (agent.episode) return watchRecovery(turn, agent, agent.episode, waitsForTeam(turn, census, agent));
  return leaveBe(turn, agent, trouble);
}

function respond(turn: Turn, census: Census, agent: Agent, trouble: Condition): Decision {
  const [episode, open] = enterEpisode(turn, agent, trouble, census.sharedConditions.has(trouble));
  const silence = silenceOver(turn, agent.name, trouble);
  if (silence) {
    wakeBy(turn, silence.expiresAt);
    return { name: 'silenced', text: `Silenced by ${silence.createdBy}, so nothing is done.` };
  }
  const taken = climb({ turn, agent, trouble, episode, open }, census);
  if (taken) return taken;
  if (trouble === 'rate_limited') return { name: 'waiting_for_reset', text: 'Waiting for the limit to clear.' };
  return episode.escalatedFor.includes(trouble)
    ? { name: 'with_person', text: 'A person has been alerted.' }
    : { name: 'watching', text: 'Waiting for real progress; a reply alone does not count.' };
}

function leaveBe(turn: Turn, agent: Agent, trouble: Condition | undefined): Decision {
  const { analysis, work } = agent.assessment;
  renewAllowance(agent);
  const silenced = silenceOver(turn, agent.name, analysis.condition) !== undefined;
  if (analysis.condition === 'context_low' && work === 'unfinished' && !agent.handoffNoteAsked && !silenced) {
    if (canBeMessaged(agent) && !typingObstacle(agent) && mayHearAt(turn, agent) <= turn.now) {
      agent.handoffNoteAsked = true;
      queueMessage(turn, agent, { type: 'notice', reason: analysis.reason }, { body: writeHandoffRequest(agent.task) });
      return { name: 'ask_for_handoff', text: 'Asking once for a handoff note, while it has room to write one.' };
    }
  }
  if (trouble) {
    const { remind } = scheduleFor(turn, agent, trouble);
    if (remind !== undefined && !silenced) prepareReminder(turn, agent, trouble, remind);
    return { name: 'within_threshold', text: 'It has not lasted long enough to act on.' };
  }
  if (isUnsure(turn, agent)) {
    if (!silenced) awaitOpinion(turn, agent);
    return { name: 'unsure', text: 'The evidence is too weak to act on.' };
  }
  if (agent.dismissed) return { name: 'dismissed', text: 'A person closed its incident.' };
  if (isRestingLead(turn, agent)) return { name: 'lead_waiting', text: 'A lead at rest is waiting for its team.' };
  if (analysis.status === 'working') return { name: 'healthy', text: 'It is working, and is left alone.' };
  if (troubleOf(agent)) return { name: 'unsure', text: 'The evidence is too weak to act on.' };
  return {
    name: 'at_rest',
    text: analysis.condition === 'paused' ? 'It has declared a wait.' : 'It has no work left.',
  };
}

function planFor(turn: Turn, census: Census, agent: Agent, trouble: Condition): Plan | undefined {
  const { ladder, remind, escalate, restart } = scheduleFor(turn, agent, trouble);
  const interrupts = ladder.interrupts && !wasRemindedOf(agent, trouble);
  const plans: Partial<Plan>[] = [
    { step: interrupts ? 'interrupt' : 'remind', at: remind && Math.max(remind, mayHearAt(turn, agent)) },
    { step: 'escalate', at: escalate },
    { step: 'restart', at: restart && !restartObstacle(turn, agent, trouble, census) ? restart : undefined },
  ];
  return plans.filter((plan): plan is Plan => plan.at !== undefined).sort((a, b) => a.at - b.at)[0];
}
