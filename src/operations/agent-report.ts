import { DAY } from '../domain/duration.ts';
import { OperationError } from '../domain/operation-error.ts';
import type { Env } from '../env.ts';
import { listIncidentsOf } from '../history/incidents.ts';
import { MAX_PAGE_SIZE } from '../history/paging.ts';
import { listActions, listEvents, listSpans } from '../history/records.ts';
import { ask } from './live.ts';
import type { AgentReport } from './reports.ts';
import { attempt, stored } from './stored.ts';

const RECENT_RECORDS = 20;

type AgentHistory = Pick<AgentReport, 'incidents' | 'actions' | 'events' | 'spans'>;

export async function readAgentHistory(
  db: D1Database,
  relay: string,
  agent: string,
  spansSince: number,
): Promise<AgentHistory> {
  const query = { relay, agent, limit: RECENT_RECORDS };
  const [{ incidents }, { actions }, { events }, { spans }] = await Promise.all([
    listIncidentsOf(db, [agent], query),
    listActions(db, query),
    listEvents(db, query),
    listSpans(db, { ...query, since: spansSince, limit: MAX_PAGE_SIZE }),
  ]);
  return { incidents, actions, events, spans };
}

export async function agentReport(
  env: Env,
  relay: string,
  name: string,
  spansSince = Date.now() - DAY,
): Promise<AgentReport> {
  const [detail, past] = await Promise.all([
    ask(env, relay, (monitor) => monitor.agent(name)).catch((error: unknown) => {
      if (error instanceof OperationError) return error;
      throw error;
    }),
    attempt(stored(readAgentHistory(env.DB, relay, name, spansSince))),
  ]);
  const history = past.value ?? { incidents: [], actions: [], events: [], spans: [] };
  if (!(detail instanceof OperationError)) return { ...detail, live: true, ...history, warnings: past.warnings };

  if (Object.values(history).every((records) => records.length === 0)) throw detail;
  const [last] = history.spans;
  return {
    relay,
    name,
    live: false,
    ...(last && { status: last.status, condition: last.condition, reason: last.reason, since: last.from }),
    ...history,
    warnings: [`Only its history is shown. ${detail.message}`],
  };
}
