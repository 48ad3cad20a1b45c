import * as z from 'zod';
import { durationSchema } from '../config/duration.ts';
import { describeIssues } from '../config/parse.ts';
import { incidentConditionSchema, incidentStateSchema, severitySchema } from '../domain/incident.ts';
import { OperationError } from '../domain/operation-error.ts';
import { answerSchema } from '../domain/pending.ts';
import { MAX_PAGE_SIZE } from '../history/paging.ts';

/** Characters in a reason, a reminder or a filter. */
export const LONGEST_NOTE = 1000;

/** Many clients write null for a field that they leave out. */
const note = z
  .string()
  .trim()
  .max(LONGEST_NOTE)
  .nullable()
  .transform((text) => text ?? undefined)
  .optional();
export const filterSchema = z.string().min(1).max(LONGEST_NOTE).optional();

const timeSchema = z
  .string()
  .transform((text) => (/^\d{1,15}$/.test(text) ? Number(text) : /^\d{4}-/.test(text) ? Date.parse(text) : Number.NaN))
  .pipe(z.number({ error: 'expected Unix milliseconds or an ISO 8601 time' }))
  .describe('Unix milliseconds, or ISO 8601.')
  .optional();

export const listQuerySchema = z.strictObject({
  relay: filterSchema,
  since: timeSchema,
  until: timeSchema,
  cursor: filterSchema.describe('The nextCursor of the page before.'),
  limit: z.coerce.number().int().min(1).max(MAX_PAGE_SIZE).optional(),
});

export const incidentQuerySchema = listQuerySchema.extend({
  agent: filterSchema,
  condition: incidentConditionSchema.optional(),
  state: incidentStateSchema.optional(),
  severity: severitySchema.optional(),
});

/** What each command takes beside its name. */
export const COMMAND_SCHEMAS = {
  answer: answerSchema.strict(),
  escalate: z.strictObject({ reason: note }),
  remind: z.strictObject({ text: note, reason: note }),
  restart: z.strictObject({ strategy: z.enum(['resume', 'fresh']).optional(), reason: note }),
  start: z.strictObject({ reason: note }),
  stop: z.strictObject({ reason: note }),
  message: z.strictObject({ text: z.string().min(1).describe('Delivered as it is, or refused with the reason.') }),
};

export const silenceRequestSchema = z.strictObject({
  relay: filterSchema,
  agent: filterSchema.describe('A name, or a pattern with *.'),
  condition: incidentConditionSchema.optional(),
  duration: durationSchema,
  reason: note,
});

export function parseRequest<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value);
  if (!result.success) throw new OperationError('bad_request', describeIssues(result.error, schema));
  return result.data;
}
