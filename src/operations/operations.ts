import type { Incident, Silence } from '../domain/incident.ts';
import type { AgentDetail, RelayStatus } from '../domain/views.ts';
import type { AgentCommand, CommandReceipt } from './monitor.ts';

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

export type SilenceRequest = Pick<Silence, 'relay' | 'agent' | 'condition' | 'reason'> & { durationMs: number };

/** What Slack, the dashboard and the API can all do. `by` is who asked, and is recorded. Throws `OperationError`. */
export interface Operations {
  status(): Promise<{ relays: RelayStatus[] }>;
  agent(relay: string, name: string): Promise<AgentDetail>;
  command(relay: string, agent: string, command: AgentCommand, by: string): Promise<CommandReceipt>;
  incidents(query: IncidentQuery): Promise<{ incidents: Incident[]; nextCursor: string | null }>;
  acknowledge(incidentId: string, by: string): Promise<Incident>;
  silence(request: SilenceRequest, by: string): Promise<Silence>;
}

export class OperationError extends Error {
  readonly code: 'bad_request' | 'not_found' | 'conflict' | 'too_many' | 'unavailable';

  constructor(code: OperationError['code'], message: string) {
    super(message);
    this.name = 'OperationError';
    this.code = code;
  }
}
