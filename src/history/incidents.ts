import type { ActionRecord, DeliveryRecord, EventRecord } from '../domain/history.ts';
import { type Incident, type IncidentContext, severitySchema } from '../domain/incident.ts';
import { namesLike } from './agents.ts';
import { type Listing, MAX_PAGE_SIZE, readPage } from './paging.ts';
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

/** A pattern that fits more names than this soon fills a page from the list of all incidents. */
const MAX_NAMES_MERGED = 200;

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

type IncidentPage = { incidents: Incident[]; nextCursor: string | null };

/** By the time they opened. `agent` is in any case, may hold `*`, and also finds the shared incidents that it was in. */
export async function listIncidents(db: D1Database, query: IncidentQuery): Promise<IncidentPage> {
  const names = query.agent === undefined ? undefined : await namesLike(db, query.agent, query.relay);
  return listIncidentsOf(db, names, query);
}

/** The same for the agents of exactly these names, or for any. */
export async function listIncidentsOf(
  db: D1Database,
  names: string[] | undefined,
  query: Omit<IncidentQuery, 'agent'>,
): Promise<IncidentPage> {
  const filters = {
    ...recordFilters(query),
    'condition = ?': query.condition,
    'state = ?': query.state,
    'severity = ?': query.severity,
  };
  const way = wayToFind(names, query);
  const listing = { ...way, item: INCIDENT_JSON, filters: { ...filters, ...way.filters } };
  const { items, nextCursor } = await readPage<Incident>(db, listing, query);
  return { incidents: items, nextCursor };
}

/** The index that leaves the least to read. */
function wayToFind(names: string[] | undefined, { relay, condition, state, severity }: IncidentQuery): Listing {
  const collation = relay === undefined ? 'COLLATE NOCASE' : '';
  const filters = {
    [`EXISTS (SELECT 1 FROM json_each(body, '$.agents') WHERE value ${collation} IN (SELECT value FROM json_each(?)))`]:
      names && JSON.stringify(names),
  };
  if (state !== undefined && state !== 'resolved') {
    return { table: 'incidents INDEXED BY incidents_unresolved', filters: { ...filters, "state <> 'resolved'": [] } };
  }
  if (names && names.length <= MAX_NAMES_MERGED) {
    return {
      table: 'incident_agents AS link CROSS JOIN incidents USING (id, at, relay)',
      filters: {},
      branches: names.map((each) => ({ [`link.agent ${collation} = ?`]: each })),
    };
  }
  const index = [relay !== undefined && 'relay', condition && 'condition'].filter(Boolean).join('_') || 'severity';
  return {
    table: `incidents INDEXED BY incidents_by_${index}`,
    filters,
    branches: (severity ? [severity] : severitySchema.options).map((each) => ({ 'severity = ?': each })),
  };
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
    listEvents(db, query),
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
