import type { IncidentCondition } from '../domain/incident.ts';

/** Each completes "The agent is …" or "The agents are …". */
const STATES: Record<IncidentCondition, string> = {
  working: 'working',
  done: 'out of work',
  paused: 'waiting',
  idle: 'idle',
  asking: 'waiting for an answer',
  permission_prompt: 'waiting for permission',
  unsent_input: 'holding unsent input',
  auth: 'signed out',
  quota: 'out of credit',
  rate_limited: 'rate limited',
  api_errors: 'failing on API errors',
  loop: 'stuck in a loop',
  error_loop: 'stuck on one error',
  regression: 'moving backward',
  hung: 'hung',
  context_low: 'low on context',
  context_full: 'out of context',
  minimal_replies: 'giving only minimal replies',
  silent: 'sending no heartbeat',
  critical_error: 'halted by a fatal error',
  memory: 'over the memory limit',
  exited: 'no longer running',
  unreachable: 'unreachable',
  manual: 'flagged by a person',
};

export function stateOf(condition: IncidentCondition): string {
  return STATES[condition];
}

export function describeCondition(condition: IncidentCondition): string {
  return `is ${STATES[condition]}`;
}
