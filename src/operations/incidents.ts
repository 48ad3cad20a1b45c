import type { Incident } from '../domain/incident.ts';
import { OperationError } from '../domain/operation-error.ts';
import { matchesPattern } from '../domain/text.ts';
import type { Env } from '../env.ts';
import { type IncidentQuery, listIncidents, markFalseAlarm, readIncident } from '../history/incidents.ts';
import { audit } from './audit.ts';
import { ask, fleetStatus } from './live.ts';
import { relayOfIncident } from './monitor.ts';
import type { Operations } from './operations.ts';
import type { IncidentReport } from './reports.ts';
import { attempt, stored } from './stored.ts';

async function liveIncidents(env: Env, relay: string | undefined): Promise<Incident[]> {
  return (await fleetStatus(env, relay)).relays.flatMap((status) => status.incidents);
}

function fits(incident: Incident, query: IncidentQuery): boolean {
  const { agent, since = 0, until = Number.POSITIVE_INFINITY } = query;
  return (
    (['condition', 'state', 'severity'] as const).every((key) => (query[key] ?? incident[key]) === incident[key]) &&
    (agent === undefined || incident.agents.some((name) => matchesPattern(agent, name))) &&
    incident.openedAt >= since &&
    incident.openedAt < until
  );
}

/** From history. While that is down, the monitors still know the unresolved ones. */
export async function findIncidents(env: Env, query: IncidentQuery): ReturnType<Operations['incidents']> {
  const { value: page, warnings } = await attempt(stored(listIncidents(env.DB, query)));
  if (page) return { ...page, warnings };
  if (query.cursor) throw new OperationError('unavailable', warnings.join(' '));
  const incidents = (await liveIncidents(env, query.relay))
    .filter((incident) => fits(incident, query))
    .sort((a, b) => b.openedAt - a.openedAt)
    .slice(0, query.limit);
  return { incidents, nextCursor: null, warnings: [`Only unresolved incidents are listed. ${warnings.join(' ')}`] };
}

export async function incidentReport(env: Env, id: string): Promise<IncidentReport> {
  const { value: record, warnings } = await attempt(stored(readIncident(env.DB, id)));
  if (record?.incident.state === 'resolved') return { ...record, warnings };
  // History is written a moment after the monitor's own state.
  const live = (await liveIncidents(env, relayOfIncident(id))).find((incident) => incident.id === id);
  if (record) return { ...record, incident: { ...record.incident, ...live }, warnings };
  if (live) return { incident: live, actions: [], deliveries: [], events: [], warnings };
  if (warnings.length > 0) throw new OperationError('unavailable', warnings.join(' '));
  throw new OperationError('not_found', `There is no incident "${id}".`);
}

export async function settleIncident(
  env: Env,
  id: string,
  verb: 'acknowledge' | 'close',
  by: string,
): Promise<Incident> {
  try {
    return await ask(env, relayOfIncident(id), (monitor) => monitor[verb](id, by));
  } catch (error) {
    if (!(error instanceof OperationError) || error.code !== 'not_found') throw error;
    const { incident } = await incidentReport(env, id);
    throw incident.state === 'resolved' ? new OperationError('conflict', 'This incident is already resolved.') : error;
  }
}

export async function judgeIncident(env: Env, id: string, falseAlarm: boolean, by: string): Promise<Incident> {
  const incident = await stored(markFalseAlarm(env.DB, id, falseAlarm));
  if (!incident) throw new OperationError('not_found', `There is no incident "${id}" in history.`);
  const text = falseAlarm ? 'Marked as a false alarm' : 'Marked as a true alarm';
  await audit(env, { relay: incident.relay, agent: incident.agent, incidentId: id, by, type: 'false_alarm', text });
  return incident;
}
