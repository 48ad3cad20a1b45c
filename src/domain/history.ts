import * as z from 'zod';
import { conditionSchema, statusSchema } from './analysis.ts';
import { type Incident, type IncidentContext, ladderStepSchema } from './incident.ts';
import type { WorkRecord } from './work.ts';

const actionTypeSchema = z.enum([
  ...ladderStepSchema.options,
  'notice',
  'start',
  'stop',
  'answer',
  'message',
  'forget',
]);
export type ActionType = z.infer<typeof actionTypeSchema>;

/** `sent` left the tracker; `delivered` was seen to arrive; `answered` drew a reply. `done` ends any other action. */
const actionOutcomeSchema = z.enum(['queued', 'sent', 'delivered', 'answered', 'done', 'skipped', 'failed']);
export type ActionOutcome = z.infer<typeof actionOutcomeSchema>;

export const actionRecordSchema = z
  .object({
    id: z.string(),
    relay: z.string(),
    agent: z.string().nullable(),
    incidentId: z.string().optional(),
    type: actionTypeSchema,
    at: z.number(),
    /** `tracker`, or who asked for it. */
    by: z.string(),
    reason: z.string(),
    /** The message or the handoff. */
    text: z.string().optional(),
    /** The mark by which a message is known on the agent's screen. */
    ref: z.string().optional(),
    outcome: actionOutcomeSchema,
    /** Why it was skipped or failed, or how it travelled. */
    detail: z.string().optional(),
  })
  .meta({ id: 'Action' });
export type ActionRecord = z.infer<typeof actionRecordSchema>;

export const deliveryRecordSchema = z
  .object({
    id: z.string(),
    relay: z.string(),
    incidentId: z.string(),
    channel: z.string(),
    event: z.string(),
    /** The latest attempt. */
    at: z.number(),
    attempts: z.number(),
    outcome: z.enum(['delivered', 'retrying', 'failed']),
    error: z.string().optional(),
  })
  .meta({ id: 'Delivery' });
export type DeliveryRecord = z.infer<typeof deliveryRecordSchema>;

/** A stretch that an agent spent in one condition. Written when it starts, and again when it ends. */
export const spanSchema = z
  .object({
    relay: z.string(),
    agent: z.string(),
    condition: conditionSchema,
    status: statusSchema,
    reason: z.string(),
    /** At its prompt with nothing expected of it, though neither `done` nor `paused`: it has no task, say. */
    resting: z.boolean().optional(),
    from: z.number(),
    to: z.number().nullable(),
  })
  .meta({ id: 'Span' });
export type Span = z.infer<typeof spanSchema>;

/** Such time is neither worked nor lost. */
export function isRest({ condition, resting }: Pick<Span, 'condition' | 'resting'>): boolean {
  return Boolean(resting) || condition === 'done' || condition === 'paused';
}

/** Anything else worth keeping, such as who acknowledged, silenced or changed what. */
export const eventRecordSchema = z
  .object({
    id: z.string(),
    relay: z.string().nullable(),
    agent: z.string().nullable(),
    incidentId: z.string().optional(),
    at: z.number(),
    by: z.string(),
    type: z.string(),
    text: z.string(),
  })
  .meta({ id: 'Event' });
export type EventRecord = z.infer<typeof eventRecordSchema>;

interface ModelCallRecord {
  id: string;
  relay: string;
  agent: string;
  incidentId?: string;
  at: number;
  provider: string;
  model: string;
  inputTokens: number;
  outputTokens: number;
  /** Absent when the model's price is not known. */
  costUsd?: number;
  /** `ok`, or why the rules were used instead. */
  outcome: string;
}

/** A row bound for history. Writing one twice changes nothing; a later one with the same key replaces it. */
export type HistoryRecord =
  | { kind: 'incident'; incident: Incident; context?: IncidentContext }
  | { kind: 'action'; action: ActionRecord }
  | { kind: 'delivery'; delivery: DeliveryRecord }
  | { kind: 'span'; span: Span }
  | { kind: 'event'; event: EventRecord }
  | { kind: 'model_call'; call: ModelCallRecord }
  | WorkRecord;
