import * as z from 'zod';
import { silenceSchema } from '../../domain/incident.ts';
import { silenceRequestSchema } from '../../operations/requests.ts';
import { type Api, endpoint } from './endpoint.ts';

const oneSilence = z.object({ silence: silenceSchema });

export function silenceRoutes(api: Api): void {
  endpoint(
    api,
    {
      id: 'listSilences',
      method: 'get',
      path: '/api/silences',
      summary: 'The silences in force',
      reply: z.object({ silences: z.array(silenceSchema) }),
    },
    async ({ operations }) => ({ silences: await operations.silences() }),
  );

  endpoint(
    api,
    {
      id: 'startSilence',
      method: 'post',
      path: '/api/silences',
      summary: 'Hold back alerts and actions for a while. A matcher left out matches everything',
      body: silenceRequestSchema,
      reply: oneSilence,
      status: 201,
    },
    async ({ operations, body, by }) => ({
      silence: await operations.silence({ ...body, durationMs: body.duration }, by),
    }),
  );

  endpoint(
    api,
    { id: 'endSilence', method: 'delete', path: '/api/silences/{id}', summary: 'End a silence now', reply: oneSilence },
    async ({ operations, params, by }) => ({ silence: await operations.endSilence(params.id, by) }),
  );
}
