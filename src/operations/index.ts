import { SECOND } from '../domain/duration.ts';
import type { Env } from '../env.ts';
import { readAnalytics } from '../history/analytics.ts';
import { readReport } from '../history/report.ts';
import { activeSilences } from '../history/silences.ts';
import { agentReport } from './agent-report.ts';
import { findIncidents, incidentReport, judgeIncident, settleIncident } from './incidents.ts';
import { ask, COMMAND_TIMEOUT, fleetStatus, requireRelay } from './live.ts';
import type { Operations } from './operations.ts';
import { endSilence, startSilence } from './silences.ts';
import { stored } from './stored.ts';

const ANALYTICS_TIMEOUT = 30 * SECOND;

export function createOperations(env: Env): Operations {
  return {
    status: (relay) => fleetStatus(env, relay),
    agent: (relay, name) => ask(env, relay, (monitor) => monitor.agent(name)),
    agentReport: (relay, name, spansSince) => agentReport(env, relay, name, spansSince),
    command: (relay, agent, command, by) =>
      ask(env, relay, (monitor) => monitor.command(agent, command, by), COMMAND_TIMEOUT),
    lessons: (relay) => ask(env, relay, (monitor) => monitor.lessons()),

    incidents: (query) => findIncidents(env, query),
    incident: (id) => incidentReport(env, id),
    acknowledge: (id, by) => settleIncident(env, id, 'acknowledge', by),
    close: (id, by) => settleIncident(env, id, 'close', by),
    markFalseAlarm: (id, falseAlarm, by) => judgeIncident(env, id, falseAlarm, by),
    analytics: (query) => stored(readAnalytics(env.DB, query, Date.now()), ANALYTICS_TIMEOUT),
    async report(query) {
      const report = await stored(readReport(env.DB, query, Date.now()), ANALYTICS_TIMEOUT);
      // A relay that was removed still has its history, but a mistyped one must not look like a quiet night.
      if (query.relay !== undefined && report.relays.length === 0) await requireRelay(env, query.relay);
      return report;
    },

    silences: () => stored(activeSilences(env.DB, Date.now())),
    silence: (request, by) => startSilence(env, request, by),
    endSilence: (id, by) => endSilence(env, id, by),
  };
}
