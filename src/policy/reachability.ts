import { pollIntervalOf } from '../config/thresholds.ts';
import type { Pause } from '../domain/clock.ts';
import { MINUTE } from '../domain/duration.ts';
import { openCase, resolveCase, tellPerson } from './incidents.ts';
import type { Case, Fleet } from './state.ts';
import { type Turn, thresholdsOf, type World, wakeBy } from './turn.ts';

/** One failed poll is a blip. */
const POLLS_BEFORE_INCIDENT = 2;
const MAX_PAUSES = 50;

function addPause(fleet: Fleet, pause: Pause): void {
  fleet.pauses = [...fleet.pauses, pause].slice(-MAX_PAUSES);
}

/** Stops the agents' clocks for as long as they could not be seen. It goes before the turn, whose clock it sets. */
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
    fleet.outage = { since: fleet.outage?.since ?? now, error, polls: (fleet.outage?.polls ?? 0) + 1 };
    fleet.reachableSince = undefined;
    return;
  }
  if (fleet.outage) addPause(fleet, { from: fleet.outage.since, to: now });
  fleet.outage = undefined;
  fleet.reachableSince ??= now;
}

/** An outage is one incident, which lasts until the relay has stayed up. */
export function watchReachability(turn: Turn): void {
  const { outage, reachableSince, cases, agents } = turn.fleet;
  const open: Case | undefined = cases.find(({ incident }) => incident.condition === 'unreachable');
  if (outage && !open && outage.polls >= POLLS_BEFORE_INCIDENT) {
    const opened = openCase(turn, {
      agents: [],
      condition: 'unreachable',
      severity: 'critical',
      reason: outage.error,
      evidence: agents.length > 0 ? [`Agents that cannot be seen: ${agents.length}`] : [],
      since: outage.since,
    });
    tellPerson(turn, opened, outage.error);
  } else if (open && reachableSince !== undefined) {
    const steadyAt = reachableSince + thresholdsOf(turn).recoveryWindow;
    if (turn.now >= steadyAt) resolveCase(turn, open, 'recovered');
    wakeBy(turn, steadyAt);
  }
}
