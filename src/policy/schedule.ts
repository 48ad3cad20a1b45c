import type { Condition } from '../domain/analysis.ts';
import { dueAt } from '../domain/clock.ts';
import { SECOND } from '../domain/duration.ts';
import type { Thresholds } from '../domain/thresholds.ts';
import { escalationGap, gapAfter, type Ladder, ladderFor } from './ladders.ts';
import type { Agent, Episode } from './state.ts';
import { troubleSince } from './trouble.ts';
import { type Turn, thresholdsOf } from './turn.ts';

export const MAX_REMINDERS = 2;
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

type Progress = Pick<Episode, 'nudges' | 'skipsReminders' | 'escalatedFor' | 'resetAt' | 'limitSince' | 'limitOverdue'>;
const NOT_BEGUN: Progress = { nudges: [], skipsReminders: false, escalatedFor: [] };

export function scheduleFor(turn: Turn, agent: Agent, trouble: Condition): Schedule {
  const thresholds = thresholdsOf(turn, agent);
  const { particulars } = agent.assessment;
  const ladder = ladderFor(trouble, particulars, thresholds);
  const ripeAt = dueAt(turn.clock, troubleSince(agent), ladder.patience);
  const progress = agent.episode ?? NOT_BEGUN;
  const schedule: Schedule = { ladder, ripeAt };
  if (trouble === 'rate_limited') return { ...schedule, ...stepsAtLimit(turn, agent, ripeAt, progress, thresholds) };

  const after = (start: number, wait: number): number => Math.max(ripeAt, dueAt(turn.clock, start, wait));
  const gap = escalationGap(thresholds);
  const { nudges, skipsReminders } = progress;
  const [first] = nudges;
  const last = nudges.at(-1);
  // Attempts go on meeting the error, fix prompt or no fix prompt.
  const pastLimit = trouble === 'error_loop' && (particulars.count ?? 0) >= thresholds.errorLoopThreshold;

  if (!skipsReminders && !agent.ledger.blocked && nudges.length < ladder.reminders && last?.fate !== 'impossible') {
    schedule.remind = last ? after(last.at, gap) : ripeAt;
  }
  if (!progress.escalatedFor.includes(trouble)) {
    const unheard = last?.fate === 'lost' || last?.fate === 'impossible';
    const atOnce =
      ladder.escalate !== 'after_reminder' || skipsReminders || agent.ledger.blocked || unheard || pastLimit;
    schedule.escalate = atOnce ? ripeAt : after(first?.at ?? Math.max(ripeAt, turn.now), gap);
  }
  if (ladder.restart && !agent.ledger.blocked) {
    const lastChance = thresholds.responseTimeout - gap;
    let due = ripeAt;
    if (
      ladder.restart.when === 'after_timeout' &&
      !(pastLimit && (particulars.count ?? 0) > (last?.count ?? Infinity))
    ) {
      if (first && last) due = Math.max(after(first.at, thresholds.responseTimeout), after(last.at, lastChance));
      else if (skipsReminders) due = after(ripeAt, lastChance);
      else due = after(Math.max(ripeAt, turn.now), thresholds.responseTimeout);
    }
    schedule.restart = Math.max(due, earliestRestart(turn, agent, thresholds));
  }
  return schedule;
}

/** Each restart on one task waits twice as long as the one before. */
function earliestRestart(turn: Turn, { ledger }: Agent, thresholds: Thresholds): number {
  if (ledger.lastRestartAt === undefined || ledger.restarts >= thresholds.restartMaxAttempts) return 0;
  const first = Math.min(gapAfter(thresholds.reminderBackoff, 0), thresholds.responseTimeout);
  return dueAt(turn.clock, ledger.lastRestartAt, first * 2 ** (ledger.restarts - 1));
}

/** A limit is noted, waited out and resumed once. It alarms a person only if it does not clear. */
function stepsAtLimit(
  turn: Turn,
  agent: Agent,
  ripeAt: number,
  progress: Progress,
  thresholds: Thresholds,
): Pick<Schedule, 'remind' | 'escalate'> {
  const { particulars, since } = agent.assessment;
  const gap = escalationGap(thresholds);
  const resetAt = progress.resetAt ?? particulars.resetAt;
  // A reset that was over before the limit was first seen may have been misread, so it counts as unknown.
  const began = progress.limitSince ?? since;
  const clearsAt =
    resetAt && resetAt > began
      ? resetAt + RESET_MARGIN
      : dueAt(turn.clock, began, gapAfter(thresholds.reminderBackoff, 0));
  const resumed = progress.nudges.find((nudge) => nudge.at >= clearsAt);
  const mayResume = !resumed && !particulars.selfRecovering && progress.nudges.length < MAX_REMINDERS;
  const remind = mayResume ? Math.max(ripeAt, clearsAt) : undefined;
  if (!progress.escalatedFor.includes('rate_limited')) return { remind, escalate: ripeAt };
  if (progress.limitOverdue || mayResume) return { remind };
  return { escalate: dueAt(turn.clock, resumed?.at ?? Math.max(ripeAt, clearsAt), gap) };
}
