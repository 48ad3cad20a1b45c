import {
  type Incident,
  type IncidentContext,
  type LadderStep,
  type Resolution,
  type Severity,
  severitySchema,
} from '../../domain/incident.ts';
import { withBriefTask } from '../../domain/situation.ts';
import { resolutionNews } from '../../messages/alert.ts';
import type { Agent, OpenIncident } from '../state.ts';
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
  if (withContext && agent !== undefined) context = { ...withBriefTask(tx.situation(agent)), handoff };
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

/** While it is open, an incident lists only those whom it still affects. */
export function setMembers(tx: Transaction, open: OpenIncident, members: Agent[]): void {
  const { incident } = open;
  const names = new Set(members.map(({ name }) => name));
  const staying = incident.agents.filter((name) => names.has(name));
  if (staying.length === names.size && staying.length === incident.agents.length) return;
  open.left = [...new Set([...(open.left ?? []), ...incident.agents])].filter((name) => !names.has(name));
  // The list is in order of joining, so those whom a person has heard of come first.
  open.agentsTold = incident.agents.slice(0, open.agentsTold).filter((name) => names.has(name)).length;
  Object.assign(incident, { agent: null, agents: [...new Set([...staying, ...names])], task: undefined });
  open.handoff = undefined;
  saveIncident(tx, open);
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
  const agents = [...new Set([...(open.left ?? []), ...open.incident.agents])];
  Object.assign(open.incident, { agents, state: 'resolved', resolvedAt: tx.now, resolution, endedBy });
  tx.fleet.incidents = tx.fleet.incidents.filter((other) => other !== open);
  saveIncident(tx, open);
  if (open.alertedAt !== undefined) sendAlert(tx, open, 'resolve', resolutionNews(open.incident));
}
