import type { Incident, Silence } from '../domain/incident.ts';
import type { Report } from '../domain/report.ts';
import type { AgentDetail, Lesson, RelayStatus } from '../domain/views.ts';
import type { Analytics, AnalyticsQuery } from '../history/analytics.ts';
import type { IncidentQuery } from '../history/incidents.ts';
import type { ReportQuery } from '../history/report.ts';
import type { AgentCommand, CommandReceipt } from './monitor.ts';
import type { AgentReport, IncidentReport } from './reports.ts';

export type SilenceRequest = Pick<Silence, 'relay' | 'agent' | 'condition' | 'reason'> & { durationMs: number };

/** `warnings` says what is missing from an answer that was given while the database or a monitor was down. */
export type Warned<Value> = Value & { warnings: string[] };

/** What Slack, the dashboard and the API can all do. `by` is who asked, and is recorded. Throws `OperationError`. */
export interface Operations {
  status(relay?: string): Promise<Warned<{ relays: RelayStatus[] }>>;
  agent(relay: string, name: string): Promise<AgentDetail>;
  /** The agent with its history, or whichever of the two can be had. */
  agentReport(relay: string, name: string, spansSince?: number): Promise<AgentReport>;
  command(relay: string, agent: string, command: AgentCommand, by: string): Promise<CommandReceipt>;
  lessons(relay: string): Promise<{ lessons: Lesson[]; markdown: string }>;

  incidents(query: IncidentQuery): Promise<Warned<{ incidents: Incident[]; nextCursor: string | null }>>;
  incident(incidentId: string): Promise<IncidentReport>;
  acknowledge(incidentId: string, by: string): Promise<Incident>;
  close(incidentId: string, by: string): Promise<Incident>;
  markFalseAlarm(incidentId: string, falseAlarm: boolean, by: string): Promise<Incident>;
  analytics(query: AnalyticsQuery): Promise<Analytics>;
  report(query: ReportQuery): Promise<Report>;

  silences(): Promise<Silence[]>;
  silence(request: SilenceRequest, by: string): Promise<Silence>;
  endSilence(silenceId: string, by: string): Promise<Silence>;
}
