import { escalationGap, gapAfter, type Ladder, MAX_REMINDERS } from '../../conditions/ladder.ts';
import { ladderFor } from '../../conditions/response.ts';
import type { Condition } from '../../domain/analysis.ts';
import { dueAt } from '../../domain/clock.ts';
import { SECOND } from '../../domain/duration.ts';
import type { Thresholds } from '../../domain/thresholds.ts';
import { mayHearAt } from '../jobs/queue.ts';
import type { Agent, Episode } from '../state.ts';
import { type Transaction, thresholdsOf } from '../transaction.ts';
import { isDialog, troubleSince } from '../trouble.ts';

/** Reset times are given to the minute, and clocks differ. */
const RESET_MARGIN = 5 * SECOND;

/** When each step falls due if nothing changes. An absent step has been taken, or is not on this ladder. */
export interface Schedule {
  ladder: Ladder;
  /** When the condition will have outlasted the ladder's patience. */
  actionableAt: number;
  remind?: number;
  escalate?: number;
  restart?: number;
}

type Progress = Pick<Episode, 'nudges' | 'skipsReminders' | 'escalatedFor'> & Partial<Episode>;
const NOT_BEGUN: Progress = { nudges: [], skipsReminders: false, escalatedFor: [] };

/** What each step's time is worked out from. */
interface ScheduleInput extends Pick<Schedule, 'ladder' | 'actionableAt'> {
  tx: Transaction;
  agent: Agent;
  trouble: Condition;
  progress: Progress;
  thresholds: Thresholds;
}

export function scheduleFor(tx: Transaction, agent: Agent, trouble: Condition): Schedule {
  const thresholds = thresholdsOf(tx, agent);
  const ladder = ladderFor(trouble, agent.assessment, thresholds);
  const patience = turnsIntoDialog(agent, trouble) ? 0 : ladder.patience;
  const actionableAt = dueAt(tx.clock, patienceStart(agent, trouble), patience);
  const at: ScheduleInput = {
    tx,
    agent,
    trouble,
    ladder,
    actionableAt,
    thresholds,
    progress: agent.episode ?? NOT_BEGUN,
  };
  const steps =
    trouble === 'rate_limited'
      ? stepsAtLimit(at)
      : { remind: remindAt(at), escalate: escalateAt(at), restart: restartAt(at) };
  // A person at the terminal can see it. They may be a forgotten scroll mode, though, so the alert is only put off.
  const putOff = agent.attended && agent.process === 'running' ? thresholds.escalationThreshold : 0;
  return { ladder, actionableAt, ...steps, escalate: steps.escalate && steps.escalate + putOff };
}

/** A dialog's delay is for a person at the terminal to answer it, and an agent that got into an incident has none. */
function turnsIntoDialog({ episode }: Agent, trouble: Condition): boolean {
  if (!episode || !isDialog(trouble)) return false;
  return episode.askedAgainAt === undefined && !episode.escalatedFor.some(isDialog);
}

/** The time that an agent spent hung, or in a dialog, was not spent idle. */
function patienceStart(agent: Agent, trouble: Condition): number {
  const { episode } = agent;
  const wasOtherwise = trouble === 'idle' && episode !== undefined && episode.condition !== 'idle';
  return Math.max(troubleSince(agent), wasOtherwise ? episode.troubleAt : 0);
}

function after({ tx, actionableAt }: ScheduleInput, start: number, wait: number): number {
  return Math.max(actionableAt, dueAt(tx.clock, start, wait));
}

/** When the first reminder went, or else the soonest that it can. */
function firstReminderAt({ tx, actionableAt, progress }: ScheduleInput): number {
  return progress.nudges[0]?.at ?? Math.max(actionableAt, tx.now);
}

function errorsPastLimit({ agent, trouble, thresholds }: ScheduleInput): number | undefined {
  const { count = 0 } = agent.assessment.particulars;
  return trouble === 'error_loop' && count >= thresholds.errorLoopThreshold ? count : undefined;
}

function remindAt(at: ScheduleInput): number | undefined {
  const { nudges, skipsReminders } = at.progress;
  const last = nudges.at(-1);
  const spent = nudges.length >= at.ladder.reminders || last?.fate === 'impossible';
  if (spent || skipsReminders || at.agent.budget.blocked) return undefined;
  return last ? after(at, last.at, escalationGap(at.thresholds)) : at.actionableAt;
}

function escalateAt(at: ScheduleInput): number | undefined {
  const { tx, agent, ladder, progress } = at;
  if (progress.escalatedFor.includes(at.trouble)) return undefined;
  if (ladder.escalate !== 'after_reminder') return after(at, progress.askedAgainAt ?? 0, ladder.patience);
  const last = progress.nudges.at(-1);
  const unheard = last ? last.fate === 'lost' || last.fate === 'impossible' : mayHearAt(tx, agent) > tx.now;
  const pastReminders = unheard || progress.skipsReminders || agent.budget.blocked;
  return pastReminders ? at.actionableAt : after(at, firstReminderAt(at), escalationGap(at.thresholds));
}

function restartAt(at: ScheduleInput): number | undefined {
  const { restart } = at.ladder;
  if (!restart || at.agent.budget.blocked) return undefined;
  return Math.max(restart.when === 'at_once' ? at.actionableAt : remindersFailAt(at), earliestRestart(at));
}

function remindersFailAt(at: ScheduleInput): number {
  const { progress, thresholds, actionableAt } = at;
  const last = progress.nudges.at(-1);
  // Attempts go on meeting the error, fix prompt or no fix prompt.
  if ((errorsPastLimit(at) ?? 0) > (last?.count ?? Infinity)) return actionableAt;
  const lastChance = thresholds.responseTimeout - escalationGap(thresholds);
  if (progress.skipsReminders && !last) return after(at, actionableAt, lastChance);
  // It could not act on a reminder while it was held up.
  const timedOut = after(at, Math.max(firstReminderAt(at), progress.outsideCause?.at ?? 0), thresholds.responseTimeout);
  return last ? Math.max(timedOut, after(at, last.sentAt ?? last.at, lastChance)) : timedOut;
}

/** Each restart on one task waits twice as long as the one before. */
function earliestRestart({ tx, agent: { budget }, thresholds }: ScheduleInput): number {
  if (budget.lastRestartAt === undefined || budget.restarts >= thresholds.restartMaxAttempts) return 0;
  const first = Math.min(gapAfter(thresholds.reminderBackoff, 0), thresholds.responseTimeout);
  return dueAt(tx.clock, budget.lastRestartAt, first * 2 ** Math.max(0, budget.restarts - 1));
}

/** A limit is noted, waited out and resumed once. It alarms a person only if it does not clear. */
function stepsAtLimit(at: ScheduleInput): Pick<Schedule, 'remind' | 'escalate'> {
  const { agent, actionableAt, progress, thresholds } = at;
  const clearsAt = limitClearsAt(at);
  const resumed = progress.nudges.find((nudge) => nudge.at >= clearsAt);
  const spent = progress.skipsReminders || progress.nudges.length >= MAX_REMINDERS;
  const mayResume = !resumed && !agent.assessment.particulars.selfRecovering && !spent;
  const remind = mayResume ? Math.max(actionableAt, clearsAt) : undefined;
  if (!progress.escalatedFor.includes('rate_limited')) return { remind, escalate: actionableAt };
  if (progress.limitOverdue || mayResume) return { remind };
  return { escalate: after(at, resumed?.at ?? Math.max(actionableAt, clearsAt), escalationGap(thresholds)) };
}

function limitClearsAt({ tx, agent: { assessment }, progress, thresholds }: ScheduleInput): number {
  const resetAt = progress.resetAt ?? assessment.particulars.resetAt;
  const began = progress.limitSince ?? assessment.since;
  // A reset that was over before the limit was first seen may have been misread, so it counts as unknown.
  if (resetAt && resetAt > began) return resetAt + RESET_MARGIN;
  return dueAt(tx.clock, began, gapAfter(thresholds.reminderBackoff, 0));
}
