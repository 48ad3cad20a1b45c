import * as z from 'zod';
import { actionRecordSchema, deliveryRecordSchema, eventRecordSchema, spanSchema } from '../domain/history.ts';
import { incidentContextSchema, incidentSchema } from '../domain/incident.ts';
import { agentDetailSchema } from '../domain/views.ts';

export const warningsSchema = z
  .array(z.string())
  .describe('What is missing from this answer because the database or a monitor is down.');

export const agentReportSchema = agentDetailSchema
  .partial()
  .extend({
    relay: z.string(),
    name: z.string(),
    live: z.boolean().describe('False when only history is known: the agent has left, or its monitor is down.'),
    incidents: z.array(incidentSchema),
    actions: z.array(actionRecordSchema),
    events: z.array(eventRecordSchema),
    spans: z.array(spanSchema),
    warnings: warningsSchema,
  })
  .meta({ id: 'AgentReport' });
export type AgentReport = z.infer<typeof agentReportSchema>;

export const incidentReportSchema = z
  .object({
    incident: incidentSchema,
    context: incidentContextSchema.optional(),
    actions: z.array(actionRecordSchema),
    deliveries: z.array(deliveryRecordSchema),
    events: z.array(eventRecordSchema),
    warnings: warningsSchema,
  })
  .meta({ id: 'IncidentReport' });
export type IncidentReport = z.infer<typeof incidentReportSchema>;
