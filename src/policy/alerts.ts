import type { AlertEvent } from '../domain/alert.ts';
import { STATUS_OF } from '../domain/analysis.ts';
import { MINUTE } from '../domain/duration.ts';
import type { Incident } from '../domain/incident.ts';
import { clip, plural } from '../domain/text.ts';
import { composeAlert } from '../messages/alert.ts';
import { gapAfter } from './ladders.ts';
import { canBeMessaged } from './queue.ts';
import { silenceOver } from './silences.ts';
import type { Case } from './state.ts';
import { nextId, type Turn, thresholdsOf, wakeBy } from './turn.ts';

/** Agents joining a shared cause are reported together, no more often than this. */
const JOINERS_GAP = 5 * MINUTE;

export function sendAlert(turn: Turn, open: Case, event: AlertEvent, news: string): void {
  const { incident } = open;
  const [agent] = incident.agents;
  const only = turn.fleet.agents.find(({ name }) => name === incident.agent);
  const acts = only !== undefined && thresholdsOf(turn, only).mode === 'act';
  turn.effects.alerts.push(
    composeAlert({
      id: nextId(turn),
      event,
      at: turn.now,
      incident: structuredClone(incident),
      relayName: turn.relay.name ?? turn.relay.id,
      news,
      changedAt: open.changedAt,
      situation: agent === undefined ? undefined : turn.situation(agent),
      handoff: open.handoff,
      can: only && { remind: acts && canBeMessaged(only), restart: acts && only.can.start },
    }),
  );
}

export function sendNews(turn: Turn, open: Case): void {
  sendAlert(turn, open, open.alertedAt === undefined ? 'trigger' : 'update', open.news.join(' '));
  Object.assign(open, { news: [], alertedAt: turn.now, agentsTold: open.incident.agents.length });
}

/** Sends each incident's news, and repeats those that nobody has acknowledged. Ends every turn. */
export function flushAlerts(turn: Turn): void {
  for (const open of turn.fleet.cases) {
    const { incident } = open;
    if (incident.escalatedAt === undefined || isHeldBack(turn, incident)) continue;
    const joined = incident.agents.length - open.agentsTold;
    if (open.alertedAt !== undefined && joined > 0 && turn.now >= open.alertedAt + JOINERS_GAP) {
      open.news.push(`${plural(joined, 'more agent')} affected.`);
    }
    if (open.news.length > 0) {
      sendNews(turn, open);
    } else if (turn.now >= repeatAt(turn, open)) {
      sendAlert(turn, open, 'repeat', `Still unresolved, and nobody has acknowledged it.${whoIsLeft(turn, incident)}`);
      open.alertedAt = turn.now;
      open.repeats++;
    }
    wakeBy(turn, repeatAt(turn, open));
  }
}

/** An incident goes on listing the agents that have got over it. */
function whoIsLeft({ fleet }: Turn, { id, agents }: Incident): string {
  const left = fleet.agents.filter(({ episode }) => episode?.incidentId === id).map(({ name }) => name);
  if (left.length === 0 || left.length === agents.length) return '';
  return ` It now affects ${left.length} of the ${agents.length}: ${clip(left.join(', '), 200)}.`;
}

function repeatAt(turn: Turn, { incident, alertedAt, repeats }: Case): number {
  if (alertedAt === undefined || incident.state !== 'escalated' || incident.severity === 'info') return Infinity;
  return alertedAt + gapAfter(turn.config.alertRepeat, repeats);
}

function isHeldBack(turn: Turn, incident: Incident): boolean {
  const { condition, agents, tried } = incident;
  const subjects = agents.length > 0 ? agents : [null];
  if (subjects.every((agent) => silenceOver(turn, agent, condition))) return true;
  if (condition === 'unreachable' || condition === 'manual' || incident.severity === 'critical') return false;
  const { stalls, errors, restarts } = turn.config.notices;
  if (restarts && tried.some(({ step }) => step === 'restart')) return false;
  const status = STATUS_OF[condition];
  if (status === 'error_loop' || condition === 'critical_error' || condition === 'exited') return !errors;
  return (status === 'stuck' || condition === 'idle') && !stalls;
}
