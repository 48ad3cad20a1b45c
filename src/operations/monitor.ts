import { loadConfig } from '../config/load.ts';
import type { ActionRecord } from '../domain/history.ts';
import type { Incident } from '../domain/incident.ts';
import type { AgentDetail, Lesson, RelayStatus } from '../domain/views.ts';
import type { Push } from '../engine/pushes.ts';
import type { Env } from '../env.ts';
import type { AgentCommand as PolicyCommand } from '../policy/commands.ts';
import type { AnswerCommand } from '../policy/dialogs.ts';

/** An error loses its class across RPC, so a refusal travels as a value. */
export type Result<Value> = { ok: true; value: Value } | Refusal;

export interface Refusal {
  ok: false;
  code: 'bad_request' | 'not_found' | 'conflict' | 'too_many';
  message: string;
}

export type { Push };
export type AgentCommand = PolicyCommand | AnswerCommand;

/** What a hook asks to be held for: an answer to a dialog, or a reminder for the agent that this push names. */
export type HoldRequest = { dialog: string } | { push: Push };

/** The request that has the object hold a hook, on a WebSocket. */
export function holdRequest(hold: HoldRequest): Request {
  const query = new URLSearchParams({ for: JSON.stringify(hold) });
  return new Request(`http://monitor/hold?${query.toString()}`, { headers: { Upgrade: 'websocket' } });
}

export function holdIn(request: Request): HoldRequest | undefined {
  const { pathname, searchParams } = new URL(request.url);
  return pathname === '/hold' ? (JSON.parse(searchParams.get('for') ?? '') as HoldRequest) : undefined;
}

export interface CommandReceipt {
  /** As it stands once the first try is over: it may have been skipped, have failed, or still be queued. */
  action: ActionRecord;
  incident?: Incident;
}

export interface PushReceipt {
  agent: string;
  message?: string;
  /** A message still waits for a reply that can carry it. */
  hasMessage?: boolean;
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
  push(push: Push): Promise<Result<PushReceipt>>;
  /** A host has news, such as a dialog, that should not wait for the next poll. */
  pollNow(): Promise<void>;
  /** Takes a host's or a held hook's WebSocket upgrade, which the route has already authorised. */
  fetch(request: Request): Promise<Response>;
}

export function monitorOf(env: Env, relayId: string): Monitor {
  const { locationHint } = loadConfig(env);
  return env.RELAY_MONITOR.getByName(relayId, { locationHint }) as unknown as Monitor;
}

/** An incident's id is its relay's id, a tilde, and a part that is unique on that relay. */
export function relayOfIncident(incidentId: string): string {
  return incidentId.split('~')[0] ?? '';
}
