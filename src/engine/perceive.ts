import type { DetectContext } from '../conditions/condition.ts';
import { CONDITIONS, statusOf } from '../conditions/index.ts';
import { recommend } from '../conditions/response.ts';
import { describeWork } from '../conditions/working.ts';
import type { Assessment, Condition, Finding } from '../domain/analysis.ts';
import { type Clock, dueAt } from '../domain/clock.ts';
import type { Observation } from '../domain/observation.ts';
import type { Thresholds } from '../domain/thresholds.ts';
import { type FoldContext, fold } from '../record/fold.ts';
import { watchedUntil } from '../record/merge.ts';
import { type AgentRecord, newRecord } from '../record/record.ts';
import { hazardOf, isBusy, workOf } from '../record/state.ts';
import { taskOf } from '../record/task.ts';

export interface PerceptionContext extends Omit<FoldContext, 'now' | 'memoryLimitMb'> {
  clock: Clock;
  thresholds: Thresholds;
}

export interface Perception {
  record: AgentRecord;
  assessment: Assessment;
  /** The agent was read or heard from just now, or would have been heard. If not, the assessment is of the past. */
  current: boolean;
}

/** Adds one observation to an agent's record, which is updated in place, and judges where the agent stands. */
export function perceive(
  previous: AgentRecord | undefined,
  observation: Observation,
  context: PerceptionContext,
): Perception {
  const { clock, thresholds, ...given } = context;
  const { now } = clock;
  const record = previous ?? newRecord(now);
  fold(record, observation, { ...given, now, memoryLimitMb: thresholds.memoryLimitMb });
  const watched = { ...clock, now: watchedUntil(record, now) };
  const assessment = assess(record, observation.name, { ...context, clock: watched }, now);
  record.verdict = { condition: assessment.analysis.condition, since: assessment.since };
  return { record, assessment, current: !observation.unread || (watched.now === now && record.heardAt !== undefined) };
}

function detect(record: AgentRecord, context: DetectContext): Finding {
  for (const [condition, rules] of Object.entries(CONDITIONS)) {
    const found = rules.detect(record, context);
    if (found) return { ...found, condition: condition as Condition };
  }
  return { ...describeWork(record, context), condition: 'working' };
}

function assess(
  record: AgentRecord,
  name: string,
  { clock, thresholds, sent }: PerceptionContext,
  now: number,
): Assessment {
  let recheckAt: number | undefined;
  const hasPassed = (start: number, duration: number): boolean => {
    const due = dueAt(clock, start, duration);
    if (due > now) recheckAt = Math.min(due, recheckAt ?? due);
    return clock.now >= due;
  };
  const finding = detect(record, { name, clock, thresholds, hasPassed });
  const { condition, confidence, reason, evidence, since: began, ...particulars } = finding;
  const since = began ?? (record.verdict?.condition === condition ? record.verdict.since : now);
  const { hold, lastProgressAt } = record;
  const state = { particulars, since, busy: isBusy(record), work: workOf(record), hazard: hazardOf(record), hold };
  const analysis = { status: statusOf(condition), condition, confidence, reason, evidence };
  const recommendation =
    record.process === 'released'
      ? 'none'
      : recommend({ ...state, analysis }, taskOf(record) !== undefined, thresholds, hasPassed);
  return {
    ...state,
    analysis: { ...analysis, recommendation, safeToType: state.hazard === undefined },
    lastProgressAt,
    recheckAt,
    receipts: Object.fromEntries(record.receipts.filter(([ref]) => sent.some((message) => message.ref === ref))),
  };
}
