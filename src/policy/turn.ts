import type { Config, RelayConfig } from '../config/schema.ts';
import { thresholdsFor } from '../config/thresholds.ts';
import type { Alert } from '../domain/alert.ts';
import type { Analysis, Condition } from '../domain/analysis.ts';
import type { Clock } from '../domain/clock.ts';
import type { ActionRecord, HistoryRecord } from '../domain/history.ts';
import type { Incident, IncidentContext, Silence } from '../domain/incident.ts';
import type { Situation } from '../domain/situation.ts';
import type { Thresholds } from '../domain/thresholds.ts';
import type { Agent, Case, Episode, Fleet } from './state.ts';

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

/** What must be stored or sent as a result of a turn. Incidents and actions are kept by id, in their final state. */
export interface Effects {
  incidents: Map<string, { incident: Incident; context?: IncidentContext }>;
  actions: Map<string, ActionRecord>;
  records: HistoryRecord[];
  alerts: Alert[];
  consults: Consult[];
  decisions: { agent: string; condition: string; decision: string; text: string; evidence: string[] }[];
}

/** One change to a fleet at one moment: a tick, a person's command, or the outcome of an action. */
export interface Turn extends World {
  fleet: Fleet;
  clock: Clock;
  effects: Effects;
  situation(agent: string): Situation;
}

/** One agent on the ladder, in one turn. */
export interface Climb {
  turn: Turn;
  agent: Agent;
  trouble: Condition;
  episode: Episode;
  open: Case;
}

export function beginTurn(fleet: Fleet, world: World, situation: Turn['situation']): Turn {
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

export function thresholdsOf(turn: World, agent?: Agent): Thresholds {
  return thresholdsFor(turn.config, turn.relay, agent?.name);
}

/** The time is part of it, so that ids stay unique even if a relay's stored state is lost. */
export function nextId(turn: Turn): string {
  return `${turn.relay.id}~${turn.now.toString(36)}-${(++turn.fleet.sequence).toString(36).padStart(4, '0')}`;
}

export function wakeBy(turn: Turn, at: number | undefined): void {
  if (at !== undefined && at > turn.now) turn.fleet.wakeAt = Math.min(turn.fleet.wakeAt, at);
}

export function recordEvent(
  turn: Turn,
  event: { type: string; text: string; agent: string | null; by?: string; incidentId?: string },
): void {
  turn.effects.records.push({
    kind: 'event',
    event: { id: nextId(turn), relay: turn.relay.id, at: turn.now, by: 'tracker', ...event },
  });
}
