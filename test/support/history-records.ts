import { anIncident, T0 } from './alerts.ts';

const base = { relay: 'main', agent: 'Frontend', at: T0, by: 'tracker' };
export const incident = (changes = {}, context = undefined) => ({
  kind: 'incident',
  incident: anIncident(changes),
  context,
});
export const action = (more) => ({
  kind: 'action',
  action: { ...base, type: 'remind', reason: 'idle', outcome: 'done', ...more },
});
export const event = (more) => ({ kind: 'event', event: { ...base, type: 'note', text: '', ...more } });
export const delivery = (more) => ({
  kind: 'delivery',
  delivery: {
    relay: 'main',
    at: T0,
    incidentId: 'main~1',
    channel: 'slack',
    event: 'trigger',
    attempts: 1,
    outcome: 'delivered',
    ...more,
  },
});
export const span = (from, to, more = {}) => ({
  kind: 'span',
  span: { relay: 'main', agent: 'Frontend', condition: 'working', status: 'working', reason: '', from, to, ...more },
});
export const call = (more) => ({
  kind: 'model_call',
  call: { ...base, provider: 'claude', model: 'm', inputTokens: 1000, outputTokens: 100, outcome: 'ok', ...more },
});
export const resolved = (resolvedAt, more = {}) => ({
  state: 'resolved',
  resolution: 'recovered',
  resolvedAt,
  ...more,
});
const who = { relay: 'main', agent: 'Frontend' };
export const task = (from, to, more = {}) => ({
  kind: 'task',
  task: { ...who, text: 'Round the totals', from, to, outcome: to ? 'finished' : 'open', commits: [], ...more },
});
export const commit = (more) => ({ kind: 'commit', commit: { ...who, at: T0, text: '1a2b3c4 Round', ...more } });
const tokens = { inputTokens: 10, outputTokens: 20, cacheWriteTokens: 30, cacheReadTokens: 40, costUsd: 0.5 };
export const usage = (more) => ({ kind: 'usage', usage: { ...who, at: T0, ...tokens, ...more } });
export const placed = (project, more = {}) => ({
  kind: 'agent',
  agent: { ...who, place: { cwd: '/src', project }, ...more },
});
