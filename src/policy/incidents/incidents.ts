import {
  type Incident,
  type IncidentContext,
  type LadderStep,
  type Resolution,
  type Severity,
  severitySchema,
} from '../../domain/incident.ts';
import { resolutionNews } from '../../messages/alert.ts';
import type { OpenIncident } from '../state.ts';
import { nextId, recordEvent, type Transaction } from '../transaction.ts';
import { sendAlert } from './alerts.ts';

const MAX_TRIED = 20;
const MAX_NEWS = 5;

type Opening = Pick<Incident, 'agents' | 'condition' | 'severity' | 'reason' | 'evidence' | 'since' | 'task'>;

export function incidentById(tx: Transaction, incidentId: string | undefined): OpenIncident | undefined {
  return tx.fleet.incidents.find(({ incident }) => incident.id === incidentId);
}

/** Marks the incident for history. Its text is written only when given, or when `withContext` asks for it. */
export function saveIncident(tx: Transaction, { incident, handoff }: OpenIncident, withContext = false): void {
  const [agent] = incident.agents;
  let context: IncidentContext | undefined = tx.effects.incidents.get(incident.id)?.context;
  if (withContext && agent !== undefined) context = { ...tx.situation(agent), handoff };
  tx.effects.incidents.set(incident.id, { incident, context });
}

export function openIncident(tx: Transaction, opening: Opening, shared = false): OpenIncident {
  const incident: Incident = {
    ...opening,
    id: nextId(tx),
    relay: tx.relay.id,
    agent: opening.agents.length === 1 ? (opening.agents[0] ?? null) : null,
    state: 'open',
    openedAt: tx.now,
    tried: [],
  };
  const opened: OpenIncident = { incident, shared, news: [], repeats: 0, agentsTold: 0 };
  tx.fleet.incidents.push(opened);
  saveIncident(tx, opened, true);
  return opened;
}

export function noteTried(tx: Transaction, open: OpenIncident, step: LadderStep, text: string): void {
  open.incident.tried = [...open.incident.tried, { at: tx.now, step, text }].slice(-MAX_TRIED);
  saveIncident(tx, open);
}

/** Severity never falls. When it rises, an earlier acknowledgement no longer covers the incident. */
export function raiseSeverity(tx: Transaction, open: OpenIncident, severity: Severity): void {
  const { incident } = open;
  const order = severitySchema.options;
  if (order.indexOf(severity) <= order.indexOf(incident.severity)) return;
  incident.severity = severity;
  if (incident.state === 'acknowledged') incident.state = 'escalated';
  saveIncident(tx, open);
}

/** Has a person told. All news of one transaction goes out as one alert. */
export function tellPerson(tx: Transaction, open: OpenIncident, news: string): void {
  const { incident } = open;
  if (incident.state === 'open') incident.state = 'escalated';
  incident.escalatedAt ??= tx.now;
  const first = open.news.length === 0;
  if (!open.news.includes(news)) open.news = [...open.news, news].slice(-MAX_NEWS);
  saveIncident(tx, open, first || incident.agent !== null);
}

export function acknowledgeIncident(tx: Transaction, open: OpenIncident, by: string): void {
  const { incident } = open;
  if (incident.state === 'acknowledged') return;
  Object.assign(incident, { state: 'acknowledged', acknowledgedAt: tx.now, acknowledgedBy: by });
  saveIncident(tx, open);
  recordEvent(tx, { type: 'acknowledge', text: 'Acknowledged', agent: incident.agent, by, incidentId: incident.id });
  if (open.alertedAt !== undefined) sendAlert(tx, open, 'acknowledge', `Acknowledged by ${by}.`);
}

export function resolveIncident(
  tx: Transaction,
  open: OpenIncident,
  resolution: Resolution,
  endedBy?: LadderStep,
): void {
  Object.assign(open.incident, { state: 'resolved', resolvedAt: tx.now, resolution, endedBy });
  tx.fleet.incidents = tx.fleet.incidents.filter((other) => other !== open);
  saveIncident(tx, open);
  if (open.alertedAt !== undefined) sendAlert(tx, open, 'resolve', resolutionNews(open.incident));
}
