import type { ActionRecord } from '../domain/history.ts';
import type { Incident } from '../domain/incident.ts';
import type { AgentDetail, Lesson, RelayStatus } from '../domain/views.ts';
import type { Push } from '../engine/pushes.ts';
import type { Env } from '../env.ts';
import type { AgentCommand } from '../policy/commands.ts';

/** An error loses its class across RPC, so a refusal travels as a value. */
export type Result<Value> = { ok: true; value: Value } | Refusal;

export interface Refusal {
  ok: false;
  code: 'not_found' | 'conflict' | 'too_many';
  message: string;
}

export type { AgentCommand, Push };

export interface CommandReceipt {
  /** As it stands once the first try is over: it may have been skipped, have failed, or still be queued. */
  action: ActionRecord;
  incident?: Incident;
}

/** What a relay's Durable Object answers to. It learns its relay's id from its own name. */
export interface Monitor {
  /** Rereads the relay's settings and the silences, and revives a lost alarm. A removed relay stops. */
  wake(origin?: string): Promise<{ ticking: boolean }>;
  status(): Promise<Result<RelayStatus>>;
  agent(name: string): Promise<Result<AgentDetail>>;
  command(agent: string, command: AgentCommand, by: string): Promise<Result<CommandReceipt>>;
  acknowledge(incidentId: string, by: string): Promise<Result<Incident>>;
  close(incidentId: string, by: string): Promise<Result<Incident>>;
  lessons(): Promise<Result<{ lessons: Lesson[]; markdown: string }>>;
  push(push: Push): Promise<Result<{ agent: string; message?: string }>>;
  /** Takes a host's WebSocket upgrade, which the route has already authorised. */
  fetch(request: Request): Promise<Response>;
}

export function monitorOf(env: Env, relayId: string): Monitor {
  return env.RELAY_MONITOR.getByName(relayId) as unknown as Monitor;
}

/** An incident's id is its relay's id, a tilde, and a part that is unique on that relay. */
export function relayOfIncident(incidentId: string): string {
  return incidentId.split('~')[0] ?? '';
}
