import * as z from 'zod';
import { incidentSchema } from '../../domain/incident.ts';
import { incidentReportSchema, warningsSchema } from '../../operations/reports.ts';
import { incidentQuerySchema } from '../../operations/requests.ts';
import { type Api, endpoint } from './endpoint.ts';

const oneIncident = z.object({ incident: incidentSchema });

export function incidentRoutes(api: Api): void {
  endpoint(
    api,
    {
      id: 'listIncidents',
      method: 'get',
      path: '/api/incidents',
      summary: 'Incidents, newest first',
      query: incidentQuerySchema,
      reply: z.object({
        incidents: z.array(incidentSchema),
        nextCursor: z.string().nullable(),
        warnings: warningsSchema,
      }),
    },
    ({ operations, query }) => operations.incidents(query),
  );

  endpoint(
    api,
    {
      id: 'getIncident',
      method: 'get',
      path: '/api/incidents/{id}',
      summary: 'An incident with the output that was kept, and its actions, deliveries and events',
      reply: incidentReportSchema,
    },
    ({ operations, params }) => operations.incident(params.id),
  );

  for (const [verb, summary] of [
    ['acknowledge', "Stop an incident's alerts from repeating"],
    ['close', 'End an incident by hand'],
  ] as const) {
    endpoint(
      api,
      { id: `${verb}Incident`, method: 'post', path: `/api/incidents/{id}/${verb}`, summary, reply: oneIncident },
      async ({ operations, params, by }) => ({ incident: await operations[verb](params.id, by) }),
    );
  }

  endpoint(
    api,
    {
      id: 'markFalseAlarm',
      method: 'post',
      path: '/api/incidents/{id}/false-alarm',
      summary: 'Mark an incident as a false alarm, or take the mark back',
      body: z.strictObject({ falseAlarm: z.boolean().default(true) }),
      reply: oneIncident,
    },
    async ({ operations, params, body, by }) => ({
      incident: await operations.markFalseAlarm(params.id, body.falseAlarm, by),
    }),
  );
}
