import { MINUTE } from '../domain/duration.ts';
import { remember } from '../reading/keep.ts';
import type { AgentRecord } from './record.ts';

/** Compaction is thrashing when this many come within the period, with at most this many steps between each. */
export const THRASH = { compactions: 3, periodMs: 30 * MINUTE, steps: 6 };

/** `shown`: the CLI or the relay gives the figure itself, which outranks one worked out from tokens. */
export function takeContextLeft({ context }: AgentRecord, left: number | undefined, shown = true): void {
  const { meter } = context;
  if (left === undefined || (meter?.shown && !shown)) return;
  const drop = meter?.shown === shown ? meter.left - left || meter.drop : 0;
  context.meter = { left, drop, shown };
}

export function takeTokens(record: AgentRecord, tokens: { used?: number; window?: number }): void {
  const { used = record.context.used, window = record.context.window } = tokens;
  Object.assign(record.context, { used, window });
  if (used !== undefined && window) takeContextLeft(record, Math.max(0, Math.round(100 * (1 - used / window))), false);
}

export function countStepSinceCompaction({ context }: AgentRecord): void {
  if (++context.stepsSinceCompaction > THRASH.steps) context.compactions = [];
}

export function takeCompaction({ context, turn }: AgentRecord, manual: boolean, at: number): void {
  context.compactions = context.compactions.filter((time) => at - time <= THRASH.periodMs);
  // At rest it is a person's doing.
  const forced = !manual && turn.state === 'busy' && turn.prompt?.by !== 'command';
  if (forced) remember(context.compactions, at, THRASH.compactions);
  Object.assign(context, { meter: undefined, used: undefined, stepsSinceCompaction: 0 });
}
