import { type Incident, type Silence, severitySchema } from '../../domain/incident.ts';
import type { AgentSummary, RelayStatus } from '../../domain/views.ts';
import { silenceOver } from '../../policy/incidents/silences.ts';

/** An unresolved incident, with the relay that it is on. */
export interface OpenIncident {
  incident: Incident;
  relay: RelayStatus;
  snoozed: boolean;
}

export interface Triage {
  waiting: OpenIncident[];
  handled: OpenIncident[];
}

export function agentOf({ incident, relay }: OpenIncident): AgentSummary | undefined {
  return relay.agents.find(({ name }) => name === incident.agent);
}

/** Its agent is working again, and the tracker is waiting to see that it lasts. */
export function isRecovering(open: OpenIncident): boolean {
  return open.incident.condition !== 'manual' && open.relay.reachable && agentOf(open)?.status === 'working';
}

function isSnoozed({ agents, condition }: Incident, relay: RelayStatus, silences: Silence[], now: number): boolean {
  if (agents.length === 0) return silenceOver({ now, relay, silences }, null, condition) !== undefined;
  const silenced = new Set(relay.agents.filter((agent) => agent.silenced).map(({ name }) => name));
  return agents.every((name) => silenced.has(name));
}

function needsPerson(open: OpenIncident): boolean {
  const { state, severity } = open.incident;
  return state === 'escalated' && severity !== 'info' && !isRecovering(open) && !open.snoozed;
}

/** Parts those that need a person from those in hand, each with the worst and oldest first. */
export function triage(relays: RelayStatus[], silences: Silence[], now: number): Triage {
  const weight = ({ incident }: OpenIncident): number => severitySchema.options.indexOf(incident.severity);
  const incidents = relays
    .flatMap((relay) =>
      relay.incidents.map((incident) => ({ incident, relay, snoozed: isSnoozed(incident, relay, silences, now) })),
    )
    .sort((a, b) => weight(b) - weight(a) || a.incident.since - b.incident.since);
  return { waiting: incidents.filter(needsPerson), handled: incidents.filter((open) => !needsPerson(open)) };
}
