import { pollIntervalOf } from '../../config/thresholds.ts';
import { dueAt, type Pause } from '../../domain/clock.ts';
import { formatDuration, MINUTE } from '../../domain/duration.ts';
import type { Incident } from '../../domain/incident.ts';
import { isStopped } from '../life.ts';
import type { Agent, Fleet, OpenIncident } from '../state.ts';
import { type Transaction, thresholdsOf, type World, wakeBy } from '../transaction.ts';
import { openIncident, resolveIncident, setMembers, tellPerson } from './incidents.ts';

/** One failed poll is a blip. */
const POLLS_BEFORE_INCIDENT = 2;
const MAX_PAUSES = 50;
/** Whatever its request budget, a poll that goes well reads at least this many agents. */
const LEAST_READ_PER_POLL = 10;

function addPause(fleet: Fleet, pause: Pause): void {
  fleet.pauses = [...fleet.pauses, pause].slice(-MAX_PAUSES);
}

/** Stops the agents' clocks for as long as they could not be seen. It goes before the transaction, whose clock it sets. */
export function keepTime(fleet: Fleet, world: World, polledAt: number, error: string | undefined): void {
  const { now } = world;
  const poll = pollIntervalOf(world.config, world.relay);
  const missedFrom = (fleet.lastTickAt ?? now) + poll;
  // The tracker itself was down or asleep, and cannot know that the agents were not.
  if (!fleet.outage && polledAt - missedFrom > Math.max(2 * poll, MINUTE))
    addPause(fleet, { from: missedFrom, to: now });
  fleet.lastTickAt = now;
  fleet.wakeAt = polledAt + poll;
  if (error !== undefined) {
    fleet.outage = { ...fleet.outage, since: fleet.outage?.since ?? now, error, polls: (fleet.outage?.polls ?? 0) + 1 };
    fleet.reachableSince = undefined;
    return;
  }
  if (fleet.outage) addPause(fleet, { from: fleet.outage.since, to: now });
  fleet.outage = undefined;
  fleet.reachableSince ??= now;
}

function unreachableIncident({ fleet }: Transaction, of: 'relay' | 'agents'): OpenIncident | undefined {
  return fleet.incidents.find(
    ({ incident }) => incident.condition === 'unreachable' && incident.agents.length > 0 === (of === 'agents'),
  );
}

/** How long an agent may go unread before that is more than its wait for a turn. */
function unreadLimit(tx: Transaction): number {
  const rounds = POLLS_BEFORE_INCIDENT * Math.ceil(tx.fleet.agents.length / LEAST_READ_PER_POLL);
  return Math.max(thresholdsOf(tx).escalationThreshold, rounds * pollIntervalOf(tx.config, tx.relay), MINUTE);
}

const lastRead = (agent: Agent): number => agent.readAt || agent.assessment.since;

export function isUnread(tx: Transaction, agent: Agent): boolean {
  return agent.readAt < tx.now && tx.now >= dueAt(tx.clock, lastRead(agent), unreadLimit(tx));
}

/** After a person has closed it, the same outage raises nothing more, nor does the same agent until it has been read. */
export function dismissUnreachable({ fleet, now }: Transaction, { agents }: Incident): void {
  if (agents.length === 0 && fleet.outage) fleet.outage.closed = true;
  for (const agent of fleet.agents) if (agents.includes(agent.name)) agent.unreadClosedAt = now;
}

/** Nothing is concluded about an agent whose output is not read, so a person must hear when that goes on. */
export function watchUnread(tx: Transaction): void {
  const unread = tx.fleet.agents.filter(
    (agent) => !isStopped(agent) && isUnread(tx, agent) && (agent.unreadClosedAt ?? -1) < agent.readAt,
  );
  const open = unreachableIncident(tx, 'agents');
  if (open && unread.length === 0) resolveIncident(tx, open, 'recovered');
  else if (open) setMembers(tx, open, unread);
  if (open || unread.length === 0) return;
  const reason = `The relay answers, but has served no screen or log for ${formatDuration(unreadLimit(tx))}, so a stall would go unseen.`;
  const opened = openIncident(tx, {
    agents: unread.map(({ name }) => name),
    condition: 'unreachable',
    severity: 'warning',
    reason,
    evidence: [],
    since: Math.min(...unread.map(lastRead)),
  });
  tellPerson(tx, opened, reason);
}

/** An outage is one incident, which lasts until the relay has stayed up. */
export function watchReachability(tx: Transaction): void {
  const { outage, reachableSince, agents } = tx.fleet;
  const open = unreachableIncident(tx, 'relay');
  if (outage && !outage.closed && !open && outage.polls >= POLLS_BEFORE_INCIDENT) {
    const opened = openIncident(tx, {
      agents: [],
      condition: 'unreachable',
      severity: 'critical',
      reason: outage.error,
      evidence: agents.length > 0 ? [`Agents that cannot be seen: ${agents.length}`] : [],
      since: outage.since,
    });
    tellPerson(tx, opened, outage.error);
  } else if (open && reachableSince !== undefined) {
    const steadyAt = reachableSince + thresholdsOf(tx).recoveryWindow;
    if (tx.now >= steadyAt) resolveIncident(tx, open, 'recovered');
    wakeBy(tx, steadyAt);
  }
}
