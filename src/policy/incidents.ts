import {
  type Incident,
  type IncidentContext,
  type LadderStep,
  type Resolution,
  type Severity,
  severitySchema,
} from '../domain/incident.ts';
import { resolutionNews } from '../messages/alert.ts';
import { sendAlert } from './alerts.ts';
import type { Case } from './state.ts';
import { nextId, recordEvent, type Turn } from './turn.ts';

const MAX_TRIED = 20;
const MAX_NEWS = 5;

type Opening = Pick<Incident, 'agents' | 'condition' | 'severity' | 'reason' | 'evidence' | 'since' | 'task'>;

export function caseById(turn: Turn, incidentId: string | undefined): Case | undefined {
  return turn.fleet.cases.find(({ incident }) => incident.id === incidentId);
}

/** Marks the incident for history. Its text is written only when given, or when `withContext` asks for it. */
export function saveIncident(turn: Turn, { incident, handoff }: Case, withContext = false): void {
  const [agent] = incident.agents;
  let context: IncidentContext | undefined = turn.effects.incidents.get(incident.id)?.context;
  if (withContext && agent !== undefined) context = { ...turn.situation(agent), handoff };
  turn.effects.incidents.set(incident.id, { incident, context });
}

export function openCase(turn: Turn, opening: Opening, shared = false): Case {
  const incident: Incident = {
    ...opening,
    id: nextId(turn),
    relay: turn.relay.id,
    agent: opening.agents.length === 1 ? (opening.agents[0] ?? null) : null,
    state: 'open',
    openedAt: turn.now,
    tried: [],
  };
  const opened: Case = { incident, shared, news: [], repeats: 0, agentsTold: 0 };
  turn.fleet.cases.push(opened);
  saveIncident(turn, opened, true);
  return opened;
}

export function noteTried(turn: Turn, open: Case, step: LadderStep, text: string): void {
  open.incident.tried = [...open.incident.tried, { at: turn.now, step, text }].slice(-MAX_TRIED);
  saveIncident(turn, open);
}

/** Severity never falls. When it rises, an earlier acknowledgement no longer covers the incident. */
export function raiseSeverity(turn: Turn, open: Case, severity: Severity): void {
  const { incident } = open;
  const order = severitySchema.options;
  if (order.indexOf(severity) <= order.indexOf(incident.severity)) return;
  incident.severity = severity;
  if (incident.state === 'acknowledged') incident.state = 'escalated';
  saveIncident(turn, open);
}

/** Has a person told. All news of one turn goes out as one alert. */
export function tellPerson(turn: Turn, open: Case, news: string): void {
  const { incident } = open;
  if (incident.state === 'open') incident.state = 'escalated';
  incident.escalatedAt ??= turn.now;
  const first = open.news.length === 0;
  if (!open.news.includes(news)) open.news = [...open.news, news].slice(-MAX_NEWS);
  saveIncident(turn, open, first || incident.agent !== null);
}

export function acknowledgeCase(turn: Turn, open: Case, by: string): void {
  const { incident } = open;
  if (incident.state === 'acknowledged') return;
  Object.assign(incident, { state: 'acknowledged', acknowledgedAt: turn.now, acknowledgedBy: by });
  saveIncident(turn, open);
  recordEvent(turn, { type: 'acknowledge', text: 'Acknowledged', agent: incident.agent, by, incidentId: incident.id });
  if (open.alertedAt !== undefined) sendAlert(turn, open, 'acknowledge', `Acknowledged by ${by}.`);
}

export function resolveCase(turn: Turn, open: Case, resolution: Resolution, endedBy?: LadderStep): void {
  Object.assign(open.incident, { state: 'resolved', resolvedAt: turn.now, resolution, endedBy });
  turn.fleet.cases = turn.fleet.cases.filter((other) => other !== open);
  saveIncident(turn, open);
  if (open.alertedAt !== undefined) sendAlert(turn, open, 'resolve', resolutionNews(open.incident));
}
