import type { HistoryRecord } from '../domain/history.ts';
import { clip } from '../domain/text.ts';

/** Characters in one record's JSON. At three bytes each, and quoted once more, that is within D1's 2 MB value. */
const MAX_BODY_CHARS = 500_000;

/** The columns of each table's primary key. */
export const KEYS = {
  incidents: ['id'],
  incident_contexts: ['id'],
  actions: ['id'],
  deliveries: ['incident_id', 'id'],
  events: ['id'],
  spans: ['relay', 'agent', 'at'],
  model_calls: ['at', 'id'],
  agents: ['relay', 'agent'],
  tasks: ['relay', 'agent', 'at'],
  commits: ['at', 'id'],
  usage: ['at', 'id'],
} as const;
export type Table = keyof typeof KEYS;

export type Row = Record<string, string | number | null>;

/** A record too large for D1 would hold up all history behind it, so its texts and lists are cut until it fits. */
function bodyOf(record: object): string {
  let body = JSON.stringify(record);
  for (let most = MAX_BODY_CHARS / 2; body.length > MAX_BODY_CHARS; most = Math.ceil(most / 2)) {
    body = JSON.stringify(record, (_, value: unknown) => {
      if (typeof value === 'string') return clip(value, most);
      return Array.isArray(value) ? value.slice(-most) : value;
    });
  }
  return body;
}

/** An incident's `false_alarm` is not among its columns here: only `markFalseAlarm` sets it. */
export function rowsOf(record: HistoryRecord): [Table, Row][] {
  switch (record.kind) {
    case 'incident': {
      const { id, openedAt: at, relay, agent, condition, severity, state, resolvedAt = null } = record.incident;
      const body = bodyOf({ ...record.incident, falseAlarm: undefined });
      const rows: [Table, Row][] = [
        ['incidents', { id, at, relay, agent, condition, severity, state, resolved_at: resolvedAt, body }],
      ];
      if (record.context) rows.push(['incident_contexts', { id, body: bodyOf(record.context) }]);
      return rows;
    }
    case 'action': {
      const { id, at, relay, agent, incidentId = null, type, outcome } = record.action;
      return [
        ['actions', { id, at, relay, agent, incident_id: incidentId, type, outcome, body: bodyOf(record.action) }],
      ];
    }
    case 'delivery': {
      const { id, at, relay, incidentId, channel, outcome } = record.delivery;
      return [
        ['deliveries', { id, at, relay, incident_id: incidentId, channel, outcome, body: bodyOf(record.delivery) }],
      ];
    }
    case 'event': {
      const { id, at, relay, agent, incidentId = null, type } = record.event;
      return [['events', { id, at, relay, agent, incident_id: incidentId, type, body: bodyOf(record.event) }]];
    }
    case 'span': {
      const { relay, agent, from, to, condition, status } = record.span;
      return [['spans', { relay, agent, at: from, ended_at: to, condition, status, body: bodyOf(record.span) }]];
    }
    case 'model_call': {
      const { id, at, relay } = record.call;
      return [['model_calls', { id, at, relay, body: bodyOf(record.call) }]];
    }
    case 'agent': {
      const { relay, agent, ...rest } = record.agent;
      return [['agents', { relay, agent, body: bodyOf(rest) }]];
    }
    case 'task': {
      const { relay, agent, ...task } = record.task;
      return [['tasks', { relay, agent, at: task.from, ended_at: task.to, body: bodyOf(task) }]];
    }
    case 'commit': {
      const { id, at, relay, agent, ...rest } = record.commit;
      return [['commits', { id, at, relay, agent, body: bodyOf(rest) }]];
    }
    case 'usage': {
      const { id, at, relay, agent, ...usage } = record.usage;
      return [['usage', { id, at, relay, agent, body: bodyOf(usage) }]];
    }
  }
}
