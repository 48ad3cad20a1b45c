import type { ActionRecord, DeliveryRecord, EventRecord } from '../domain/history.ts';
import type { Incident, IncidentContext } from '../domain/incident.ts';
import { MAX_PAGE_SIZE, readPage } from './paging.ts';
import { listActions, listDeliveries, listEvents, recordFilters } from './records.ts';

export interface IncidentQuery {
  relay?: string;
  agent?: string;
  condition?: Incident['condition'];
  state?: Incident['state'];
  severity?: Incident['severity'];
  since?: number;
  until?: number;
  cursor?: string;
  limit?: number;
}

const INCIDENT_JSON = `CASE WHEN false_alarm IS NULL THEN body
  ELSE json_set(body, '$.falseAlarm', json(iif(false_alarm, 'true', 'false'))) END`;

/** The lists are oldest first. */
export interface IncidentRecord {
  incident: Incident;
  context?: IncidentContext;
  actions: ActionRecord[];
  deliveries: DeliveryRecord[];
  events: EventRecord[];
}

/** By the time they opened. `agent` also finds the shared incidents that list it. */
export async function listIncidents(
  db: D1Database,
  query: IncidentQuery,
): Promise<{ incidents: Incident[]; nextCursor: string | null }> {
  const filters = {
    ...recordFilters(query),
    "? IN (SELECT agent UNION ALL SELECT value FROM json_each(body, '$.agents'))": query.agent,
    'condition = ?': query.condition,
    'state = ?': query.state,
    'severity = ?': query.severity,
  };
  const { items, nextCursor } = await readPage<Incident>(
    db,
    { table: 'incidents', item: INCIDENT_JSON, filters },
    query,
  );
  return { incidents: items, nextCursor };
}

export async function readIncident(db: D1Database, id: string): Promise<IncidentRecord | undefined> {
  const row = await db
    .prepare(
      `SELECT ${INCIDENT_JSON} AS incident, (SELECT body FROM incident_contexts WHERE id = ?1) AS context
       FROM incidents WHERE id = ?1`,
    )
    .bind(id)
    .first<{ incident: string; context: string | null }>();
  if (!row) return undefined;
  const incident = JSON.parse(row.incident) as Incident;
  const query = { incidentId: id, limit: MAX_PAGE_SIZE };
  const [{ actions }, { deliveries }, { events }] = await Promise.all([
    listActions(db, query),
    listDeliveries(db, query),
    // Events are indexed by time alone.
    listEvents(db, { ...query, since: Math.min(incident.since, incident.openedAt) }),
  ]);
  return {
    incident,
    context: row.context === null ? undefined : (JSON.parse(row.context) as IncidentContext),
    actions: actions.reverse(),
    deliveries: deliveries.reverse(),
    events: events.reverse(),
  };
}

/** Returns the incident as marked, or undefined if there is none. */
export async function markFalseAlarm(db: D1Database, id: string, falseAlarm: boolean): Promise<Incident | undefined> {
  const json = await db
    .prepare(`UPDATE incidents SET false_alarm = ? WHERE id = ? RETURNING ${INCIDENT_JSON} AS incident`)
    .bind(Number(falseAlarm), id)
    .first<string>('incident');
  return json === null ? undefined : (JSON.parse(json) as Incident);
}
