import { DAY, HOUR } from '../../src/domain/duration.ts';
import { T0 } from './alerts.ts';

const work = (changes = {}) => ({
  ...{ tasksDone: 0, commits: 0, workingMs: HOUR, blockedMs: 0, waitingMs: 0, stuckMs: 0, idleMs: 0, knownCostUsd: 0 },
  usage: { inputTokens: 0, outputTokens: 0, cacheWriteTokens: 0, cacheReadTokens: 0, costUsd: 0 },
  tracker: { reminders: 0, interrupts: 0, restarts: 0, alerts: 0, costUsd: 0 },
  ...changes,
});

/** A day's report of one relay. */
export const aReport = (agents, totals = {}) => ({
  since: T0 - DAY,
  until: T0,
  totals: work(totals),
  relays: [work({ relay: 'main', listed: true })],
  projects: [],
  agents: agents.map((agent) => work({ relay: 'main', tasks: [], ...agent })),
});
