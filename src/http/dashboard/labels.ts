import { statusOf } from '../../conditions/index.ts';
import type { AlertEvent } from '../../domain/alert.ts';
import type { Status } from '../../domain/analysis.ts';
import type { ActionType } from '../../domain/history.ts';
import type { Incident, IncidentCondition, LadderStep, Resolution, Severity } from '../../domain/incident.ts';
import { incidentConditionSchema } from '../../domain/incident.ts';
import { wordsFor } from '../../messages/conditions.ts';

/** Names a colour in the theme. */
export type Tone = Status | 'info';

export const STATUS_LABELS: Record<Status, string> = {
  working: 'Working',
  idle: 'Idle',
  blocked: 'Blocked',
  stuck: 'Stuck',
  error_loop: 'Erroring',
};

export const CONDITION_LABELS = Object.fromEntries(
  incidentConditionSchema.options.map((condition) => [condition, wordsFor(condition).label]),
) as Record<IncidentCondition, string>;

export const STEP_LABELS: Record<LadderStep, string> = {
  remind: 'Remind',
  interrupt: 'Interrupt',
  escalate: 'Alert a person',
  restart: 'Restart',
};

export const ACTION_LABELS: Record<ActionType, string> = {
  remind: 'Reminder',
  interrupt: 'Interrupt',
  escalate: 'Escalation',
  restart: 'Restart',
  notice: 'Notice to the lead',
  start: 'Start',
  stop: 'Stop',
  answer: 'Answer',
  message: 'Message',
  forget: 'Removal',
};

export const STATE_LABELS: Record<Incident['state'], string> = {
  open: 'Open',
  escalated: 'Escalated',
  acknowledged: 'Acknowledged',
  resolved: 'Resolved',
};

export const SEVERITY_LABELS: Record<Severity, string> = { info: 'Info', warning: 'Warning', critical: 'Critical' };

export const ALERT_LABELS: Record<string, string> = {
  trigger: 'Alert',
  update: 'Update',
  repeat: 'Repeat',
  acknowledge: 'Acknowledgement',
  resolve: 'All clear',
} satisfies Record<AlertEvent, string>;

export const RESOLUTION_LABELS: Record<Resolution, string> = {
  recovered: 'Recovered',
  finished: 'Finished',
  stopped: 'Stopped',
  merged: 'Merged',
  closed: 'Closed',
  removed: 'Removed',
};

export function toneOf(condition: IncidentCondition): Tone {
  if (condition === 'unreachable') return 'stuck';
  if (condition === 'manual' || condition === 'done') return 'info';
  return statusOf(condition);
}

/** Idle is a calm colour, until it has gone on long enough to call a person. */
export function urgencyOf(condition: IncidentCondition, incident: Incident | undefined): Tone {
  const tone = toneOf(condition);
  return tone === 'idle' && incident?.state === 'escalated' ? 'blocked' : tone;
}

/** For the outcome of an action, a delivery or a recovery. */
export function outcomeTone(outcome: string): Tone {
  if (outcome === 'failed') return 'stuck';
  if (outcome === 'skipped' || outcome === 'retrying') return 'blocked';
  return ['queued', 'sent', 'pending'].includes(outcome) ? 'idle' : 'working';
}

/** Whom an incident is about. */
export function subjectOf(incident: Incident, relayName = incident.relay): string {
  if (incident.condition === 'unreachable') return relayName;
  if (incident.agents.length > 1) return `${incident.agents.length} agents`;
  return incident.agent ?? incident.agents[0] ?? relayName;
}
