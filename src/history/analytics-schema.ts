import * as z from 'zod';
import { incidentConditionSchema, ladderStepSchema } from '../domain/incident.ts';

/** Agents' time, summed. `idleMs` is at the prompt with work left, and `restingMs` with none; `stuckMs` includes error loops. */
const timeSchema = z
  .object({
    workingMs: z.number(),
    restingMs: z.number(),
    idleMs: z.number(),
    blockedMs: z.number(),
    stuckMs: z.number(),
  })
  .meta({ id: 'TimeSpent' });

/** `costUsd` leaves out the `unpricedCalls`: those that used tokens of a model whose price is not known. */
const modelSchema = z
  .object({
    calls: z.number(),
    inputTokens: z.number(),
    outputTokens: z.number(),
    costUsd: z.number(),
    unpricedCalls: z.number(),
  })
  .meta({ id: 'ModelUse' });

/** Null when `count` is zero. */
const durationsSchema = z
  .object({
    count: z.number(),
    meanMs: z.number().nullable(),
    medianMs: z.number().nullable(),
    p90Ms: z.number().nullable(),
  })
  .meta({ id: 'Durations' });
export type Durations = z.infer<typeof durationsSchema>;

const sumsSchema = z.object({
  time: timeSchema,
  incidents: z.number(),
  /** Incidents whose alert a channel delivered, and those of them marked as false. */
  alerts: z.number(),
  falseAlarms: z.number(),
  /** Incidents that called for a person, though no channel has delivered the alert. */
  undelivered: z.number(),
  model: modelSchema,
});
export type Sums = z.infer<typeof sumsSchema>;

const figuresSchema = sumsSchema.extend({
  falseAlarmShare: z.number().nullable(),
  /** The most frequent first. */
  byCondition: z.array(z.object({ condition: incidentConditionSchema, count: z.number() })),
  /** From the start of the trouble to the incident's opening. Incidents raised by hand are left out. */
  timeToDetect: durationsSchema,
  /** From the opening to the end, where the agent recovered or finished. */
  timeToRecover: durationsSchema,
  /** Incidents in which each step was tried, and those in which it was the last before a recovery. */
  ladder: z.array(z.object({ step: ladderStepSchema, tried: z.number(), worked: z.number() })),
});
export type Figures = z.infer<typeof figuresSchema>;

export const bucketSizeSchema = z.enum(['hour', 'day']);

export const analyticsSchema = z
  .object({
    since: z.number(),
    until: z.number(),
    bucket: bucketSizeSchema,
    totals: figuresSchema,
    relays: z.array(figuresSchema.extend({ relay: z.string() })),
    /** Every hour or day of the time zone that the window touches, oldest first, empty ones included. */
    buckets: z.array(sumsSchema.extend({ start: z.number() })),
  })
  .meta({ id: 'Analytics' });
export type Analytics = z.infer<typeof analyticsSchema>;
