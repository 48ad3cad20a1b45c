import type { Config, RelayConfig } from '../config/schema.ts';
import { thresholdsFor } from '../config/thresholds.ts';
import type { Alert } from '../domain/alert.ts';
import type { Analysis, Condition } from '../domain/analysis.ts';
import type { Clock } from '../domain/clock.ts';
import type { ActionRecord, HistoryRecord } from '../domain/history.ts';
import type { Incident, IncidentContext, Silence } from '../domain/incident.ts';
import type { Situation } from '../domain/situation.ts';
import type { Thresholds } from '../domain/thresholds.ts';
import type { Agent, DecisionName, Episode, Fleet, OpenIncident } from './state.ts';

/** What is given from outside. */
export interface World {
  now: number;
  config: Config;
  relay: RelayConfig;
  silences: Silence[];
}

/** A question for the model. */
export interface Consult {
  agent: string;
  key: number;
  incidentId?: string;
  situation: Situation;
  rules: Analysis;
  draft?: string;
}

/** What must be stored or sent as a result of a transaction. Incidents and actions are kept by id, in their final state. */
export interface Effects {
  incidents: Map<string, { incident: Incident; context?: IncidentContext }>;
  actions: Map<string, ActionRecord>;
  records: HistoryRecord[];
  alerts: Alert[];
  consults: Consult[];
  decisions: { agent: string; condition: string; decision: DecisionName; text: string; evidence: string[] }[];
}

/** One change to a fleet at one moment: a tick, a person's command, or the outcome of an action. */
export interface Transaction extends World {
  fleet: Fleet;
  clock: Clock;
  effects: Effects;
  situation(agent: string): Situation;
}

/** One agent on the ladder, in one transaction. */
export interface StepContext {
  tx: Transaction;
  agent: Agent;
  trouble: Condition;
  episode: Episode;
  open: OpenIncident;
}

export function beginTransaction(fleet: Fleet, world: World, situation: Transaction['situation']): Transaction {
  const ongoing = fleet.outage ? [{ from: fleet.outage.since, to: world.now }] : [];
  return {
    ...world,
    fleet,
    situation,
    clock: { now: world.now, pauses: [...fleet.pauses, ...ongoing] },
    effects: { incidents: new Map(), actions: new Map(), records: [], alerts: [], consults: [], decisions: [] },
  };
}

export function historyOf(effects: Effects): HistoryRecord[] {
  return [
    ...Array.from(effects.incidents.values(), (entry) => ({ kind: 'incident' as const, ...entry })),
    ...Array.from(effects.actions.values(), (action) => ({ kind: 'action' as const, action })),
    ...effects.records,
  ];
}

export function thresholdsOf(tx: World, agent?: Agent): Thresholds {
  return thresholdsFor(tx.config, tx.relay, agent?.name);
}

/** The time is part of it, so that ids stay unique even if a relay's stored state is lost. */
export function nextId(tx: Transaction): string {
  return `${tx.relay.id}~${tx.now.toString(36)}-${(++tx.fleet.sequence).toString(36).padStart(4, '0')}`;
}

export function wakeBy(tx: Transaction, at: number | undefined): void {
  if (at !== undefined && at > tx.now) tx.fleet.wakeAt = Math.min(tx.fleet.wakeAt, at);
}

export function recordEvent(
  tx: Transaction,
  event: { type: string; text: string; agent: string | null; by?: string; incidentId?: string },
): void {
  tx.effects.records.push({
    kind: 'event',
    event: { id: nextId(tx), relay: tx.relay.id, at: tx.now, by: 'tracker', ...event },
  });
}
