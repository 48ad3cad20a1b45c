import { statusOf } from '../../conditions/index.ts';
import { ACTIONABLE } from '../../conditions/ladder.ts';
import type { Condition } from '../../domain/analysis.ts';
import type { Plan } from '../../domain/views.ts';
import { writeHandoffRequest } from '../../messages/reminder.ts';
import { endEpisode, enterEpisode } from '../incidents/episodes.ts';
import type { Census } from '../incidents/shared-cause.ts';
import { silenceOver } from '../incidents/silences.ts';
import { callOff } from '../jobs/outcomes.ts';
import { canBeMessaged, mayHearAt, queueMessage, typingObstacle, withdrawJobs } from '../jobs/queue.ts';
import { HOLD_REASONS, whyHeld } from '../life.ts';
import type { Agent, Decision } from '../state.ts';
import { type Transaction, thresholdsOf, wakeBy } from '../transaction.ts';
import { isRestingLead, progressedSince, troubleOf, wasRemindedOf } from '../trouble.ts';
import { awaitOpinion, awaitOpinionOnEnding, isUnsure, renewAllowance } from './opinion.ts';
import { graceEndsAt, judgeGracePeriod, watchRecovery } from './recovery.ts';
import { prepareReminder } from './remind.ts';
import { concludeRecovery, restartObstacle } from './restarts.ts';
import { scheduleFor } from './schedule.ts';
import { takeDueSteps } from './steps.ts';

/** Decides what to do about one freshly read agent, and when to look again. */
export function decideForAgent(tx: Transaction, census: Census, agent: Agent): void {
  const trouble = actionableTrouble(tx, census, agent);
  callOffForbidden(tx, agent);
  const decision = decideFor(tx, census, agent, trouble);
  if (decision.name !== agent.decision.name || ['remind', 'escalate', 'restart'].includes(decision.name)) {
    const { condition, evidence } = agent.assessment.analysis;
    tx.effects.decisions.push({
      agent: agent.name,
      condition,
      decision: decision.name,
      text: decision.text,
      evidence,
    });
  }
  agent.decision = decision;
  agent.next = trouble && decision.name !== 'silenced' ? planFor(tx, census, agent, trouble) : undefined;
  wakeBy(tx, agent.next?.at);
  wakeBy(tx, agent.assessment.recheckAt);
}

function actionableTrouble(tx: Transaction, census: Census, agent: Agent): Condition | undefined {
  const trouble = troubleOf(agent);
  const isDismissed = agent.life.stage === 'dismissed' && agent.life.condition === trouble;
  if (agent.assessment.analysis.confidence < ACTIONABLE || isDismissed) return undefined;
  return waitsForTeam(tx, census, agent) ? undefined : trouble;
}

/** A lead that was stuck must have done something since, before its rest counts as waiting. */
function waitsForTeam(tx: Transaction, census: Census, agent: Agent): boolean {
  if (!census.hasTeam || !isRestingLead(tx, agent)) return false;
  const { episode, assessment } = agent;
  if (!episode || progressedSince(assessment, episode.troubleAt)) return true;
  return statusOf(episode.condition) === 'blocked' || episode.condition === 'minimal_replies';
}

/** A job can wait long, for a hook or through an outage, and what allowed it may have changed meanwhile. */
export function callOffForbidden(tx: Transaction, agent: Agent): void {
  if (agent.jobs.length === 0) return;
  if (thresholdsOf(tx, agent).mode === 'observe') callOff(tx, agent, 'observe mode', () => true);
  const held = whyHeld(agent);
  if (held) callOff(tx, agent, held, ({ by }) => by === 'tracker');
  if (!agent.episode || !silenceOver(tx, agent.name, agent.episode.condition)) return;
  callOff(tx, agent, 'silenced', ({ type, by }) => by === 'tracker' && (type === 'remind' || type === 'restart'));
}

function decideFor(tx: Transaction, census: Census, agent: Agent, trouble: Condition | undefined): Decision {
  if (agent.jobs.some((job) => job.kind !== 'message')) {
    return { name: 'in_hand', text: 'A start, stop or restart is under way.' };
  }
  const { life } = agent;
  if (life.stage === 'stopped') {
    withdrawJobs(tx, agent, 'the agent was stopped', () => true);
    concludeRecovery(agent, 'skipped', 'it was stopped on purpose');
    endEpisode(tx, agent, 'stopped');
    return { name: 'stopped', text: 'It was stopped on purpose.' };
  }
  if (life.stage === 'held' && !trouble) {
    concludeRecovery(agent, 'skipped', HOLD_REASONS[life.by]);
    endEpisode(tx, agent, 'stopped');
    return { name: 'held', text: `It is left alone until a person speaks to it: ${HOLD_REASONS[life.by]}.` };
  }
  const actionableAt = trouble ? scheduleFor(tx, agent, trouble).actionableAt : Infinity;
  const lasting = actionableAt <= tx.now ? trouble : undefined;
  wakeBy(tx, actionableAt);

  if (life.stage === 'starting') {
    const graceEnds = graceEndsAt(tx, agent, life);
    wakeBy(tx, graceEnds);
    if (tx.now >= graceEnds) judgeGracePeriod(tx, agent, life, lasting);
    else if (lasting || !agent.episode) return { name: 'grace', text: 'It has just been started, and is given time.' };
  }
  if (lasting) return respond(tx, census, agent, lasting);
  if (agent.episode) return watchRecovery(tx, agent, agent.episode, waitsForTeam(tx, census, agent));
  return decideWithoutIncident(tx, agent, trouble);
}

function respond(tx: Transaction, census: Census, agent: Agent, trouble: Condition): Decision {
  const [episode, open] = enterEpisode(tx, agent, trouble, census.sharedConditions.has(trouble));
  const silence = silenceOver(tx, agent.name, trouble);
  if (silence) {
    wakeBy(tx, silence.expiresAt);
    return { name: 'silenced', text: `Silenced by ${silence.createdBy}, so nothing is done.` };
  }
  const taken = takeDueSteps({ tx, agent, trouble, episode, open }, census);
  if (taken) return taken;
  if (trouble === 'rate_limited') return { name: 'waiting_for_reset', text: 'Waiting for the limit to clear.' };
  return episode.escalatedFor.includes(trouble)
    ? { name: 'with_person', text: 'A person has been alerted.' }
    : { name: 'watching', text: 'Waiting for real progress; a reply alone does not count.' };
}

function decideWithoutIncident(tx: Transaction, agent: Agent, trouble: Condition | undefined): Decision {
  const { analysis, work } = agent.assessment;
  renewAllowance(agent);
  const silenced = silenceOver(tx, agent.name, analysis.condition) !== undefined;
  if (
    analysis.condition === 'context_low' &&
    work === 'unfinished' &&
    !agent.handoffNoteAsked &&
    !whyHeld(agent) &&
    !silenced
  ) {
    if (canBeMessaged(agent) && !typingObstacle(agent) && mayHearAt(tx, agent) <= tx.now) {
      agent.handoffNoteAsked = true;
      queueMessage(tx, agent, { type: 'notice', reason: analysis.reason }, { body: writeHandoffRequest(agent.task) });
      return { name: 'ask_for_handoff', text: 'Asking once for a handoff note, while it has room to write one.' };
    }
  }
  if (trouble) {
    const { remind } = scheduleFor(tx, agent, trouble);
    if (remind !== undefined && !silenced) prepareReminder(tx, agent, trouble, remind);
    return { name: 'within_threshold', text: 'It has not lasted long enough to act on.' };
  }
  if (agent.assessment.particulars.unconfirmed) {
    if (!silenced) awaitOpinionOnEnding(tx, agent);
    return { name: 'unconfirmed', text: 'Its last words do not say whether it has finished, so nothing is typed.' };
  }
  if (isUnsure(tx, agent)) {
    if (!silenced) awaitOpinion(tx, agent);
    return { name: 'unsure', text: 'The evidence is too weak to act on.' };
  }
  if (agent.life.stage === 'dismissed') return { name: 'dismissed', text: 'A person closed its incident.' };
  if (isRestingLead(tx, agent)) return { name: 'lead_waiting', text: 'A lead at rest is waiting for its team.' };
  if (analysis.status === 'working') return { name: 'healthy', text: 'It is working, and is left alone.' };
  if (troubleOf(agent)) return { name: 'unsure', text: 'The evidence is too weak to act on.' };
  return {
    name: 'at_rest',
    text: analysis.condition === 'paused' ? 'It has declared a wait.' : 'It has no work left.',
  };
}

function planFor(tx: Transaction, census: Census, agent: Agent, trouble: Condition): Plan | undefined {
  const { ladder, remind, escalate, restart } = scheduleFor(tx, agent, trouble);
  const interrupts = ladder.interrupts && !wasRemindedOf(agent, trouble);
  const plans: Partial<Plan>[] = [
    { step: interrupts ? 'interrupt' : 'remind', at: remind && Math.max(remind, mayHearAt(tx, agent)) },
    { step: 'escalate', at: escalate },
    { step: 'restart', at: restart && !restartObstacle(tx, agent, trouble, census) ? restart : undefined },
  ];
  return plans.filter((plan): plan is Plan => plan.at !== undefined).sort((a, b) => a.at - b.at)[0];
}
