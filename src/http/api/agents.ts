import * as z from 'zod';
import { actionRecordSchema } from '../../domain/history.ts';
import { incidentSchema } from '../../domain/incident.ts';
import { lessonSchema, relayStatusSchema } from '../../domain/views.ts';
import type { AgentCommand } from '../../operations/monitor.ts';
import { agentReportSchema, warningsSchema } from '../../operations/reports.ts';
import { COMMAND_SCHEMAS } from '../../operations/requests.ts';
import { commandRefusal } from '../outcome.ts';
import { type Api, endpoint } from './endpoint.ts';

const COMMANDS: [keyof typeof COMMAND_SCHEMAS, string][] = [
  ['escalate', 'Alert a person about an agent'],
  ['remind', 'Send an agent a reminder, if it is safe to type'],
  ['message', 'Send an agent your own words, verbatim'],
  ['answer', 'Answer the dialog that an agent waits at'],
  ['restart', 'Restart an agent, saving a handoff first'],
  ['start', 'Start a stopped or configured agent'],
  ['stop', 'Stop an agent for good'],
];

export function agentRoutes(api: Api): void {
  endpoint(
    api,
    {
      id: 'getStatus',
      method: 'get',
      path: '/api/status',
      summary: 'Every relay with its agents and unresolved incidents',
      reply: z.object({ relays: z.array(relayStatusSchema), warnings: warningsSchema }),
    },
    ({ operations }) => operations.status(),
  );

  endpoint(
    api,
    {
      id: 'getAgent',
      method: 'get',
      path: '/api/relays/{relay}/agents/{agent}',
      summary: "An agent's analysis, next step, output, health counters, recoveries and recent history",
      reply: agentReportSchema,
    },
    ({ operations, params }) => operations.agentReport(params.relay, params.agent),
  );

  for (const [type, summary] of COMMANDS) {
    endpoint(
      api,
      {
        id: `${type}Agent`,
        method: 'post',
        path: `/api/relays/{relay}/agents/{agent}/${type}`,
        summary,
        body: COMMAND_SCHEMAS[type],
        reply: z.object({ action: actionRecordSchema, incident: incidentSchema.optional() }),
      },
      async ({ c, operations, params, body, by }) => {
        const receipt = await operations.command(params.relay, params.agent, { type, ...body } as AgentCommand, by);
        const refusal = commandRefusal(receipt.action);
        if (!refusal) return receipt;
        return c.json({ error: { code: refusal.code, message: refusal.message }, ...receipt }, refusal.status);
      },
    );
  }

  endpoint(
    api,
    {
      id: 'forgetAgent',
      method: 'delete',
      path: '/api/relays/{relay}/agents/{agent}',
      summary: 'Forget an agent that has ended. Its history is kept',
      reply: z.object({ action: actionRecordSchema }),
    },
    ({ operations, params, by }) => operations.command(params.relay, params.agent, { type: 'forget' }, by),
  );

  endpoint(
    api,
    {
      id: 'getLessons',
      method: 'get',
      path: '/api/relays/{relay}/lessons',
      summary: 'The failures that a relay has met, and what ended them',
      reply: z.object({ lessons: z.array(lessonSchema), markdown: z.string() }),
    },
    ({ operations, params }) => operations.lessons(params.relay),
  );

  endpoint(
    api,
    {
      id: 'getLessonsMarkdown',
      method: 'get',
      path: '/api/relays/{relay}/lessons.md',
      summary: 'The lessons as Markdown for an AGENTS.md',
      reply: z.string(),
      contentType: 'text/markdown',
    },
    async ({ operations, params }) => (await operations.lessons(params.relay)).markdown,
  );
}
