import type { CallToolResult, McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { durationSchema } from '../../config/duration.ts';
import { OperationError } from '../../domain/operation-error.ts';
import { needsAttention } from '../../domain/views.ts';
import { reportText, reportTitle } from '../../messages/report.ts';
import { LONGEST_SENDER, LONGEST_TEAMMATE_MESSAGE } from '../../messages/teammate.ts';
import { freeAgents } from '../../operations/free-agents.ts';
import type { Operations } from '../../operations/operations.ts';
import { LONGEST_NOTE } from '../../operations/requests.ts';
import { actor } from '../auth.ts';
import { briefOf, diagnosisOf } from './views.ts';

/** An answer goes into a model's context, so a large fleet is cut. */
const MAX_AGENTS = 60;

const name = z.string().min(1).max(LONGEST_NOTE);
const relay = name.optional().describe("A relay's id. Leave it out for all.");
const agent = name.describe("The agent's name, as team_status gives it.");
const annotations = { readOnlyHint: true, openWorldHint: false };

function answer(value: string | object): CallToolResult {
  return { content: [{ type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) }] };
}

/** The one agent of that name, in any case unless two differ only by it. */
async function locate(operations: Operations, wanted: { agent: string; relay?: string }): Promise<[string, string]> {
  const { relays } = await operations.status(wanted.relay);
  const all = relays.flatMap(({ id, agents }) => agents.map(({ name }): [string, string] => [id, name]));
  const exact = all.filter(([, name]) => name === wanted.agent);
  const found = exact.length > 0 ? exact : all.filter(([, name]) => name.toLowerCase() === wanted.agent.toLowerCase());
  if (found[0] && found.length === 1) return found[0];
  if (found.length === 0)
    throw new OperationError('not_found', `No agent is called "${wanted.agent}". See team_status.`);
  const choices = found.map((each) => each.join('/')).join(', ');
  throw new OperationError('conflict', `That could be any of ${choices}. Give its relay and exact name.`);
}

export function addReadingTools(server: McpServer, operations: Operations): void {
  server.registerTool(
    'team_status',
    {
      description:
        'Every agent with its task, its condition and how long that has lasted. Those in trouble come first.',
      inputSchema: z.object({ relay }),
      annotations,
    },
    async (input) => {
      const { relays, warnings } = await operations.status(input.relay);
      const agents = relays
        .flatMap(({ id, agents }) => agents.map((each) => ({ id, each })))
        .sort((a, b) => Number(needsAttention(b.each)) - Number(needsAttention(a.each)));
      const unseen = relays.filter(({ reachable }) => !reachable);
      return answer({
        agents: agents.slice(0, MAX_AGENTS).map(({ id, each }) => briefOf(id, each, Date.now())),
        notShown: Math.max(0, agents.length - MAX_AGENTS),
        warnings: [...warnings, ...unseen.map(({ id, error }) => `${id} cannot be seen: ${error ?? 'not polled yet'}`)],
      });
    },
  );

  server.registerTool(
    'why_stuck',
    {
      description: "One agent's condition with the evidence, its last steps, what has been tried, and what comes next.",
      inputSchema: z.object({ agent, relay }),
      annotations,
    },
    async (input) => answer(diagnosisOf(await operations.agent(...(await locate(operations, input))), Date.now())),
  );

  server.registerTool(
    'report',
    {
      description: "Each agent's tasks and their outcomes, commits, time working and lost, and cost, over a period.",
      inputSchema: z.object({
        period: durationSchema.optional().describe('Such as "8h" or "7d". A day by default.'),
        relay,
      }),
      annotations,
    },
    async ({ period, relay }) => {
      const until = Date.now();
      const report = await operations.report({ relay, since: period && until - period, until });
      return answer(`${reportTitle(report)}\n${reportText(report, MAX_AGENTS)}`);
    },
  );

  server.registerTool(
    'lessons',
    {
      description: "Failures that this team has met before and what ended them, with the project's own advice.",
      inputSchema: z.object({ relay }),
      annotations,
    },
    async (input) => {
      const { relays } = await operations.status(input.relay);
      const texts = relays.map(async ({ id }) => `Relay ${id}\n\n${(await operations.lessons(id)).markdown}`);
      return answer((await Promise.all(texts)).join('\n\n') || 'There are no relays.');
    },
  );

  server.registerTool(
    'free_agents',
    {
      description: 'Agents that have finished or have no task yet, the best record of the last week first.',
      inputSchema: z.object({ relay, project: name.optional().describe('Only agents in this repository.') }),
      annotations,
    },
    async (input) => {
      const { agents, warnings } = await freeAgents(operations, input, Date.now());
      return answer({ agents: agents.slice(0, MAX_AGENTS), warnings });
    },
  );
}

export function addMessageTool(server: McpServer, operations: Operations): void {
  server.registerTool(
    'message_teammate',
    {
      description:
        'Sends another agent one line, marked as from you. It is refused while that agent is at a dialog, or a person has stopped it.',
      inputSchema: z.object({
        agent,
        relay,
        from: z.string().trim().min(1).max(LONGEST_SENDER).describe('Your own name.'),
        text: z.string().trim().min(1).max(LONGEST_TEAMMATE_MESSAGE),
      }),
      annotations: { destructiveHint: false, openWorldHint: false },
    },
    async ({ from, text, ...wanted }) => {
      const command = { type: 'tell', from, text } as const;
      const { action } = await operations.command(...(await locate(operations, wanted)), command, actor('mcp', from));
      const { outcome, detail } = action;
      return { ...answer({ outcome, detail }), isError: outcome === 'skipped' || outcome === 'failed' };
    },
  );
}
