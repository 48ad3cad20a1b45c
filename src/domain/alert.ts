import type { Incident } from './incident.ts';
import type { Pending } from './pending.ts';
import type { Place } from './place.ts';

/**
 * `trigger` comes first and once. `update` is news on the same incident (a restart, a new condition, more agents),
 * and `repeat` asks again for an acknowledgement.
 */
export type AlertEvent = 'trigger' | 'update' | 'repeat' | 'acknowledge' | 'resolve';

/** What a person is told, in plain text. Each channel lays it out and escapes it in its own way. */
export interface Alert {
  /** The same on every retry of this one event. */
  id: string;
  event: AlertEvent;
  at: number;
  /** The incident as it stood. */
  incident: Incident;
  relayName: string;
  /** Such as "Frontend has been idle for 10m". */
  title: string;
  /** What this event adds, in a sentence. */
  news: string;
  /** It corrects what earlier messages show, and calls for nobody's attention. */
  quiet?: boolean;
  /** It stands alone, and nothing follows it. `news` is its text, and `incident` is on no record. */
  notice?: boolean;
  place?: Place;
  /** The dialog that the agent waits at. An alert without it withdraws the buttons of earlier ones. */
  pending?: Pending;
  lastActivity?: string;
  lastMessage?: string;
  logLines: string[];
  tried: string[];
  nextSteps: string[];
  handoff?: string;
  /** What a person could have the tracker do. Absent where there is no one agent. */
  can?: { remind: boolean; restart: boolean };
  /** The dashboard page of the agent, or of the incident where there is no one agent. */
  path: string;
}

/** Whether it asks nothing of the reader. */
export function isForInformation({ event, quiet = false }: Pick<Alert, 'event' | 'quiet'>): boolean {
  return quiet || event === 'acknowledge' || event === 'resolve';
}
