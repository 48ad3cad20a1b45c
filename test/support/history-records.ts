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
