import { causeBehind, statusOf } from '../../conditions/index.ts';
import { gapAfter } from '../../conditions/ladder.ts';
import { type AlertEvent, isForInformation } from '../../domain/alert.ts';
import { MINUTE } from '../../domain/duration.ts';
import type { Incident } from '../../domain/incident.ts';
import { clip, plural } from '../../domain/text.ts';
import { composeAlert } from '../../messages/alert.ts';
import { canBeMessaged } from '../jobs/queue.ts';
import type { OpenIncident } from '../state.ts';
import { nextId, type Transaction, thresholdsOf, wakeBy } from '../transaction.ts';
import { agentOf, dialogToShow, followDialog } from './dialogs.ts';
import { isSilenced } from './silences.ts';

/** Agents joining a shared cause are reported together, no more often than this. */
const JOINERS_GAP = 5 * MINUTE;
const RESTART_WAIT = MINUTE;

export function sendAlert(tx: Transaction, open: OpenIncident, event: AlertEvent, news: string, quiet?: true): void {
  const { incident } = open;
  const [agent] = incident.agents;
  const only = agentOf(tx, incident);
  const pending = dialogToShow(tx, open, isForInformation({ event, quiet }));
  const acts = only !== undefined && thresholdsOf(tx, only).mode === 'act';
  tx.effects.alerts.push(
    composeAlert({
      id: nextId(tx),
      event,
      at: tx.now,
      incident: structuredClone(incident),
      relayName: tx.relay.name ?? tx.relay.id,
      news,
      changedAt: incident.changedAt,
      situation: agent === undefined ? undefined : tx.situation(agent),
      handoff: open.handoff,
      place: only?.place,
      pending,
      quiet,
      restarted: only?.life.stage === 'starting',
      can: only && {
        remind: acts && canBeMessaged(only) && only.assessment.hazard !== 'dialog',
        restart: acts && only.can.start,
      },
    }),
  );
}

export function sendNews(tx: Transaction, open: OpenIncident): void {
  sendAlert(tx, open, open.alertedAt === undefined ? 'trigger' : 'update', open.news.join(' '));
  Object.assign(open, { news: [], alertedAt: tx.now, agentsTold: open.incident.agents.length });
}

/** Sends each incident's news, and repeats those that nobody has acknowledged. Ends every transaction. */
export function flushAlerts(tx: Transaction): void {
  for (const open of tx.fleet.incidents) {
    const { incident } = open;
    // Even under a silence, since it pages nobody and takes dead buttons away.
    const correction = followDialog(tx, open);
    if (correction) sendAlert(tx, open, 'update', correction, true);
    if (incident.escalatedAt === undefined || isHeldBack(tx, incident)) continue;
    const joined = incident.agents.length - open.agentsTold;
    if (open.alertedAt !== undefined && joined > 0 && tx.now >= open.alertedAt + JOINERS_GAP) {
      open.news.push(`${plural(joined, 'more agent')} affected.`);
    }
    const restartEndsBy = restartUnderWay(tx, incident);
    if (tx.now < restartEndsBy) {
      wakeBy(tx, restartEndsBy);
      continue;
    }
    if (open.news.length > 0) {
      sendNews(tx, open);
    } else if (tx.now >= repeatAt(tx, open)) {
      sendAlert(tx, open, 'repeat', `Still unresolved, and nobody has acknowledged it.${whoIsLeft(open)}`);
      open.alertedAt = tx.now;
      open.repeats++;
    }
    wakeBy(tx, repeatAt(tx, open));
  }
}

/** News waits a little for a restart that is under way, so that the trouble and the restart are one message. */
function restartUnderWay(tx: Transaction, incident: Incident): number {
  const agent = agentOf(tx, incident);
  const restart = agent?.actions.find(({ type, outcome }) => type === 'restart' && outcome === 'queued');
  return restart ? restart.at + RESTART_WAIT : 0;
}

function whoIsLeft({ incident: { agents }, left = [] }: OpenIncident): string {
  if (left.length === 0) return '';
  return ` It now affects ${agents.length} of the ${agents.length + left.length}: ${clip(agents.join(', '), 200)}.`;
}

function repeatAt(tx: Transaction, { incident, alertedAt, repeats }: OpenIncident): number {
  if (alertedAt === undefined || incident.state !== 'escalated' || incident.severity === 'info') return Infinity;
  // A long wait may be just what was meant, so a person hears of it once.
  if (incident.condition === 'paused') return Infinity;
  return alertedAt + gapAfter(tx.config.alertRepeat, repeats);
}

function isHeldBack(tx: Transaction, incident: Incident): boolean {
  const { condition, tried } = incident;
  if (isSilenced(tx, incident)) return true;
  if (condition === 'unreachable' || condition === 'manual' || incident.severity === 'critical') return false;
  const { stalls, errors, restarts } = tx.config.notices;
  if (restarts && tried.some(({ step }) => step === 'restart')) return false;
  const status = statusOf(condition);
  if (status === 'error_loop' || causeBehind(condition) === 'error') return !errors;
  return (status === 'stuck' || condition === 'idle') && !stalls;
}
