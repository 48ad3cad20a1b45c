import { severitySchema } from '../../domain/incident.ts';

// Every statement is bound to the same stretch: since, until, and the relay or null.
const ON_RELAY = '(?3 IS NULL OR relay = ?3)';
const WITHIN = `at >= ?1 AND at < ?2 AND ${ON_RELAY}`;
const SEVERITIES = severitySchema.options.map((severity) => `'${severity}'`).join(', ');
const DELIVERED = "EXISTS (SELECT 1 FROM deliveries WHERE incident_id = incidents.id AND outcome = 'delivered')";

/** Each agent's project, and the span that it was last in: the one that may outlast the stretch. */
export function agentsSql(relay: string | undefined): string {
  return `SELECT relay, agent, body ->> '$.place.project' AS project, (
      SELECT json_array(at, ended_at, condition, status, body ->> 'resting') FROM spans
      WHERE spans.relay = agents.relay AND spans.agent = agents.agent AND at < ?2 ORDER BY at DESC LIMIT 1
    ) AS lastSpan
    FROM agents WHERE ${relay === undefined ? '?3 IS NULL' : 'relay = ?3'}`;
}

export const RECORDS_SQL = {
  spans: `SELECT relay, agent, at, ended_at AS endedAt, condition, status, body ->> 'resting' AS resting FROM spans
    WHERE ended_at > ?1 AND ended_at < ?2 AND ${ON_RELAY}`,

  incidents: `SELECT relay, at, condition, resolved_at AS resolvedAt, false_alarm AS falseAlarm,
      body -> 'agents' AS agents, body ->> 'since' AS since, body ->> 'endedBy' AS endedBy,
      body ->> 'resolution' IN ('recovered', 'finished') AS recovered, body -> 'tried' AS tried,
      iif(body ->> 'escalatedAt' IS NULL, NULL, ${DELIVERED}) AS delivered
    FROM incidents WHERE severity IN (${SEVERITIES}) AND ${WITHIN} AND body ->> 'resolution' IS NOT 'merged'`,

  calls: `SELECT relay, at, body ->> 'agent' AS agent, body ->> 'inputTokens' AS inputTokens,
      body ->> 'outputTokens' AS outputTokens, body ->> 'costUsd' AS costUsd
    FROM model_calls WHERE ${WITHIN}`,

  // The rest are for the report alone. Each row is an agent's count of one thing, or its usage.
  counts: `SELECT relay, agent, at, type AS name FROM actions
      WHERE ${WITHIN} AND agent IS NOT NULL AND type IN ('remind', 'interrupt', 'restart')
        AND outcome IN ('sent', 'delivered', 'answered', 'done') AND body ->> 'by' = 'tracker'
    UNION ALL SELECT relay, agent, at, 'commits' FROM commits WHERE ${WITHIN}
    UNION ALL SELECT relay, agent, ended_at, 'tasksDone' FROM tasks
      WHERE ended_at >= ?1 AND ended_at < ?2 AND ${ON_RELAY} AND body ->> 'outcome' IN ('finished', 'ended')`,

  usage: `SELECT relay, agent, at, body FROM usage WHERE ${WITHIN}`,
};
