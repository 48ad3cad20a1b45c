import * as z from 'zod';
import { actionRecordSchema, deliveryRecordSchema, eventRecordSchema, spanSchema } from '../../domain/history.ts';
import { reportSchema } from '../../domain/report.ts';
import { timeZoneSchema } from '../../domain/zone.ts';
import { analyticsSchema, bucketSizeSchema } from '../../history/analytics.ts';
import { listActions, listDeliveries, listEvents, listSpans } from '../../history/records.ts';
import { filterSchema, listQuerySchema } from '../../operations/requests.ts';
import { stored } from '../../operations/stored.ts';
import { type Api, endpoint } from './endpoint.ts';

const nextCursor = z.string().nullable();

export function historyRoutes(api: Api): void {
  endpoint(
    api,
    {
      id: 'listActions',
      method: 'get',
      path: '/api/actions',
      summary: 'Reminders, interrupts, restarts and other actions, newest first',
      query: listQuerySchema.extend({
        agent: filterSchema,
        incidentId: filterSchema,
        type: actionRecordSchema.shape.type.optional(),
        outcome: actionRecordSchema.shape.outcome.optional(),
      }),
      reply: z.object({ actions: z.array(actionRecordSchema), nextCursor }),
    },
    ({ c, query }) => stored(listActions(c.env.DB, query)),
  );

  endpoint(
    api,
    {
      id: 'listDeliveries',
      method: 'get',
      path: '/api/deliveries',
      summary: 'Alerts sent to each channel, newest first',
      query: listQuerySchema.extend({
        incidentId: filterSchema,
        channel: filterSchema,
        outcome: deliveryRecordSchema.shape.outcome.optional(),
      }),
      reply: z.object({ deliveries: z.array(deliveryRecordSchema), nextCursor }),
    },
    ({ c, query }) => stored(listDeliveries(c.env.DB, query)),
  );

  endpoint(
    api,
    {
      id: 'listEvents',
      method: 'get',
      path: '/api/events',
      summary: 'Who did what, newest first',
      query: listQuerySchema.extend({ agent: filterSchema, incidentId: filterSchema, type: filterSchema }),
      reply: z.object({ events: z.array(eventRecordSchema), nextCursor }),
    },
    ({ c, query }) => stored(listEvents(c.env.DB, query)),
  );

  endpoint(
    api,
    {
      id: 'listSpans',
      method: 'get',
      path: '/api/spans',
      summary: 'The stretches that agents spent in each condition, newest first',
      query: listQuerySchema.extend({ agent: filterSchema }),
      reply: z.object({ spans: z.array(spanSchema), nextCursor }),
    },
    ({ c, query }) => stored(listSpans(c.env.DB, query)),
  );

  endpoint(
    api,
    {
      id: 'getAnalytics',
      method: 'get',
      path: '/api/analytics',
      summary: 'Figures in all, by relay and over time. The last week by default',
      query: listQuerySchema.omit({ cursor: true, limit: true }).extend({
        bucket: bucketSizeSchema.optional(),
        timeZone: timeZoneSchema.optional().describe('Where hours and days begin. UTC by default.'),
      }),
      reply: analyticsSchema,
    },
    ({ operations, query }) => operations.analytics(query),
  );

  endpoint(
    api,
    {
      id: 'getReport',
      method: 'get',
      path: '/api/report',
      summary: 'What each agent did, lost and cost. The last day by default',
      query: listQuerySchema.omit({ cursor: true, limit: true }),
      reply: reportSchema,
    },
    ({ operations, query }) => operations.report(query),
  );
}
