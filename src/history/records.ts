import type { ActionRecord, DeliveryRecord, EventRecord, Span } from '../domain/history.ts';
import { type Filters, type PageQuery, readPage } from './paging.ts';

/** `since` is inclusive and `until` is not. */
export interface RecordQuery extends PageQuery {
  relay?: string;
  since?: number;
  until?: number;
}

export interface ActionQuery extends RecordQuery {
  agent?: string;
  incidentId?: string;
  type?: ActionRecord['type'];
  outcome?: ActionRecord['outcome'];
}

export interface DeliveryQuery extends RecordQuery {
  incidentId?: string;
  channel?: string;
  outcome?: DeliveryRecord['outcome'];
}

export interface EventQuery extends RecordQuery {
  agent?: string;
  incidentId?: string;
  type?: string;
}

export interface SpanQuery extends RecordQuery {
  agent?: string;
}

export function recordFilters(query: RecordQuery): Filters {
  return { 'relay = ?': query.relay, 'at >= ?': query.since, 'at < ?': query.until };
}

export async function listActions(
  db: D1Database,
  query: ActionQuery,
): Promise<{ actions: ActionRecord[]; nextCursor: string | null }> {
  const filters = {
    ...recordFilters(query),
    'agent = ?': query.agent,
    'incident_id = ?': query.incidentId,
    'type = ?': query.type,
    'outcome = ?': query.outcome,
  };
  const { items, nextCursor } = await readPage<ActionRecord>(db, { table: 'actions', filters }, query);
  return { actions: items, nextCursor };
}

export async function listDeliveries(
  db: D1Database,
  query: DeliveryQuery,
): Promise<{ deliveries: DeliveryRecord[]; nextCursor: string | null }> {
  const filters = {
    ...recordFilters(query),
    'incident_id = ?': query.incidentId,
    'channel = ?': query.channel,
    'outcome = ?': query.outcome,
  };
  const listing = { table: 'deliveries', tiebreak: ['incident_id', 'id'], filters };
  const { items, nextCursor } = await readPage<DeliveryRecord>(db, listing, query);
  return { deliveries: items, nextCursor };
}

export async function listEvents(
  db: D1Database,
  query: EventQuery,
): Promise<{ events: EventRecord[]; nextCursor: string | null }> {
  const filters = {
    ...recordFilters(query),
    'agent = ?': query.agent,
    'incident_id = ?': query.incidentId,
    'type = ?': query.type,
  };
  const { items, nextCursor } = await readPage<EventRecord>(db, { table: 'events', filters }, query);
  return { events: items, nextCursor };
}

/** Those that overlap the window, uncut. */
export async function listSpans(
  db: D1Database,
  query: SpanQuery,
): Promise<{ spans: Span[]; nextCursor: string | null }> {
  const { relay, agent, since } = query;
  const filters = {
    'relay = ?': relay,
    'agent = ?': agent,
    'ended_at IS NULL OR ended_at > ?': since,
    // One agent's spans follow each other, so the search can stop at the one in which the window begins.
    'at >= (SELECT coalesce(max(at), 0) FROM spans WHERE relay = ? AND agent = ? AND at <= ?)':
      relay && agent && since ? [relay, agent, since] : undefined,
    'at < ?': query.until,
  };
  const { items, nextCursor } = await readPage<Span>(
    db,
    { table: 'spans', tiebreak: ['relay', 'agent'], filters },
    query,
  );
  return { spans: items, nextCursor };
}
