import type { Condition } from '../domain/analysis.ts';
import { dueAt } from '../domain/clock.ts';
import { SECOND } from '../domain/duration.ts';
import type { Thresholds } from '../domain/thresholds.ts';
import { escalationGap, gapAfter, type Ladder, ladderFor, MAX_REMINDERS } from './ladders.ts';
import { mayHearAt } from './queue.ts';
import type { Agent, Episode } from './state.ts';
import { troubleSince } from './trouble.ts';
import { type Turn, thresholdsOf } from './turn.ts';

/** Reset times are given to the minute, and clocks differ. */
const RESET_MARGIN = 5 * SECOND;

/** When each step falls due if nothing changes. An absent step has been taken, or is not on this ladder. */
export interface Schedule {
  ladder: Ladder;
  /** When the condition will have outlasted the ladder's patience. */
  ripeAt: number;
  remind?: number;
  escalate?: number;
  restart?: number;
}

type Progress = Pick<Episode, 'nudges' | 'skipsReminders' | 'escalatedFor'> & Partial<Episode>;
const NOT_BEGUN: Progress = { nudges: [], skipsReminders: false, escalatedFor: [] };

/** What each step's time is worked out from. */
interface Standing extends Pick<Schedule, 'ladder' | 'ripeAt'> {
  turn: Turn;
  agent: Agent;
  trouble: Condition;
  progress: Progress;
  thresholds: Thresholds;
}

export function scheduleFor(turn: Turn, agent: Agent, trouble: Condition): Schedule {
  const thresholds = thresholdsOf(turn, agent);
  const ladder = ladderFor(trouble, agent.assessment.particulars, thresholds);
  const ripeAt = dueAt(turn.clock, patienceStart(agent, trouble), ladder.patience);
  const at: Standing = { turn, agent, trouble, ladder, ripeAt, thresholds, progress: agent.episode ?? NOT_BEGUN };
  if (trouble === 'rate_limited') return { ladder, ripeAt, ...stepsAtLimit(at) };
  return { ladder, ripeAt, remind: remindAt(at), escalate: escalateAt(at), restart: restartAt(at) };
}

/** The time that an agent spent hung, or in a dialog, was not spent idle. */
function patienceStart(agent: Agent, trouble: Condition): number {
  const { episode } = agent;
  const wasOtherwise = trouble === 'idle' && episode !== undefined && episode.condition !== 'idle';
  return Math.max(troubleSince(agent), wasOtherwise ? episode.troubleAt : 0);
}

function after({ turn, ripeAt }: Standing, start: number, wait: number): number {
  return Math.max(ripeAt, dueAt(turn.clock, start, wait));
}

/** When the first reminder went, or else the soonest that it can. */
function firstReminderAt({ turn, ripeAt, progress }: Standing): number {
  return progress.nudges[0]?.at ?? Math.max(ripeAt, turn.now);
}

function errorsPastLimit({ agent, trouble, thresholds }: Standing): number | undefined {
  const { count = 0 } = agent.assessment.particulars;
  return trouble === 'error_loop' && count >= thresholds.errorLoopThreshold ? count : undefined;
}

function remindAt(at: Standing): number | undefined {
  const { nudges, skipsReminders } = at.progress;
  const last = nudges.at(-1);
  const spent = nudges.length >= at.ladder.reminders || last?.fate === 'impossible';
  if (spent || skipsReminders || at.agent.ledger.blocked) return undefined;
  return last ? after(at, last.at, escalationGap(at.thresholds)) : at.ripeAt;
}

function escalateAt(at: Standing): number | undefined {
  const { turn, agent, ladder, progress } = at;
  if (progress.escalatedFor.includes(at.trouble)) return undefined;
  if (ladder.escalate !== 'after_reminder') return after(at, progress.askedAgainAt ?? 0, ladder.patience);
  const last = progress.nudges.at(-1);
  const unheard = last ? last.fate === 'lost' || last.fate === 'impossible' : mayHearAt(turn, agent) > turn.now;
  const pastReminders = unheard || progress.skipsReminders || agent.ledger.blocked || errorsPastLimit(at);
  return pastReminders ? at.ripeAt : after(at, firstReminderAt(at), escalationGap(at.thresholds));
}

function restartAt(at: Standing): number | undefined {
  const { restart } = at.ladder;
  if (!restart || at.agent.ledger.blocked) return undefined;
  return Math.max(restart.when === 'at_once' ? at.ripeAt : remindersFailAt(at), earliestRestart(at));
}

function remindersFailAt(at: Standing): number {
  const { progress, thresholds, ripeAt } = at;
  const last = progress.nudges.at(-1);
  // Attempts go on meeting the error, fix prompt or no fix prompt.
  if ((errorsPastLimit(at) ?? 0) > (last?.count ?? Infinity)) return ripeAt;
  const lastChance = thresholds.responseTimeout - escalationGap(thresholds);
  if (progress.skipsReminders && !last) return after(at, ripeAt, lastChance);
  // It could not act on a reminder while it was held up.
  const timedOut = after(at, Math.max(firstReminderAt(at), progress.hindrance?.at ?? 0), thresholds.responseTimeout);
  return last ? Math.max(timedOut, after(at, last.sentAt ?? last.at, lastChance)) : timedOut;
}

/** Each restart on one task waits twice as long as the one before. */
function earliestRestart({ turn, agent: { ledger }, thresholds }: Standing): number {
  if (ledger.lastRestartAt === undefined || ledger.restarts >= thresholds.restartMaxAttempts) return 0;
  const first = Math.min(gapAfter(thresholds.reminderBackoff, 0), thresholds.responseTimeout);
  return dueAt(turn.clock, ledger.lastRestartAt, first * 2 ** Math.max(0, ledger.restarts - 1));
}

/** A limit is noted, waited out and resumed once. It alarms a person only if it does not clear. */
function stepsAtLimit(at: Standing): Pick<Schedule, 'remind' | 'escalate'> {
  const { agent, ripeAt, progress, thresholds } = at;
  const clearsAt = limitClearsAt(at);
  const resumed = progress.nudges.find((nudge) => nudge.at >= clearsAt);
  const spent = progress.skipsReminders || progress.nudges.length >= MAX_REMINDERS;
  const mayResume = !resumed && !agent.assessment.particulars.selfRecovering && !spent;
  const remind = mayResume ? Math.max(ripeAt, clearsAt) : undefined;
  if (!progress.escalatedFor.includes('rate_limited')) return { remind, escalate: ripeAt };
  if (progress.limitOverdue || mayResume) return { remind };
  return { escalate: after(at, resumed?.at ?? Math.max(ripeAt, clearsAt), escalationGap(thresholds)) };
}

function limitClearsAt({ turn, agent: { assessment }, progress, thresholds }: Standing): number {
  const resetAt = progress.resetAt ?? assessment.particulars.resetAt;
  const began = progress.limitSince ?? assessment.since;
  // A reset that was over before the limit was first seen may have been misread, so it counts as unknown.
  if (resetAt && resetAt > began) return resetAt + RESET_MARGIN;
  return dueAt(turn.clock, began, gapAfter(thresholds.reminderBackoff, 0));
}
