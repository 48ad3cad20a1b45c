import type { Observation } from '../domain/observation.ts';
import type { HostNews } from '../domain/push.ts';
import { decide } from '../policy/decide.ts';
import { followRelayDialog, reviewDialog } from '../policy/dialogs.ts';
import { endEpisode } from '../policy/incidents/episodes.ts';
import { resolveIncident } from '../policy/incidents/incidents.ts';
import { keepTime } from '../policy/incidents/reachability.ts';
import { type Agent, type Fleet, newFleet } from '../policy/state.ts';
import type { Effects, Transaction, World } from '../policy/transaction.ts';
import { troubleOf } from '../policy/trouble.ts';
import { addAgent, applyObservation } from './absorb.ts';
import { writeBooks } from './books/index.ts';
import { forget, forgetEnded } from './forgetting.ts';
import { takeHostNews } from './host-news.ts';
import { dropStaleOffers } from './offers.ts';
import { recordSpans } from './spans.ts';
import { type RelayState, transact } from './state.ts';

/** What a poll found. `polledAt` is when it began. */
export type Seen = ({ agents: Observation[]; news?: HostNews; judge?: string } | { error: string }) & {
  polledAt?: number;
};

/** Observe, analyze and decide for one relay. It updates `state` in place; the jobs it queues are in there too. */
export function tick(state: RelayState, seen: Seen, world: World): Effects {
  const watchedBefore = state.fleet.reachableSince !== undefined || state.fleet.agents.length > 0;
  keepTime(state.fleet, world, seen.polledAt ?? world.now, 'error' in seen ? seen.error : undefined);
  return transact(state, world, (tx) => {
    if ('agents' in seen) {
      state.fleet.judge = seen.judge;
      if (seen.news) takeHostNews(tx, state, seen.news, seen.agents);
      observeAll(tx, state, seen.agents, watchedBefore);
      if (seen.news) dropStaleOffers(tx);
    }
    for (const agent of state.fleet.agents) reviewDialog(tx, agent);
    decide(tx);
    forgetEnded(tx, state);
    recordSpans(tx);
    for (const agent of state.fleet.agents) writeBooks(tx, agent);
  });
}

function observeAll(tx: Transaction, state: RelayState, observations: Observation[], watchedBefore: boolean): void {
  const known = new Map(state.fleet.agents.map((agent) => [agent.name, agent]));
  const strays = new Map(state.fleet.agents.flatMap((agent) => (agent.listed ? [] : [[agent.sessionId, agent]])));
  const seen = new Set<Agent>();
  const ended = new Set(observations.flatMap(({ name, process }) => (process === 'running' ? [] : [name])));
  const forgotten = (state.fleet.forgotten ?? []).filter((name) => ended.has(name));
  state.fleet.forgotten = forgotten;
  for (const observation of observations) {
    const { name, process, sessionId } = observation;
    let agent = known.get(name);
    // An exit from before the tracker's time is history, not news.
    if (!agent && (process === 'released' || (process === 'exited' && !watchedBefore))) continue;
    if (!agent && forgotten.includes(name)) continue;
    agent ??= addAgent(tx, name, true);
    if (seen.has(agent)) continue;
    known.set(name, agent);
    seen.add(agent);
    agent.listed = true;
    const stray = sessionId === undefined ? undefined : strays.get(sessionId);
    if (stray && stray !== agent && !stray.listed) adopt(tx, state, agent, stray);
    // After a `/clear` a broker goes on listing the first session, and hooks know better.
    const isOldNews = sessionId === agent.listedSessionId && observation.runId === agent.runId;
    const lacksSession = agent.sessionId === undefined || agent.process !== 'running';
    agent.listedSessionId = sessionId ?? agent.listedSessionId;
    applyObservation(tx, state, agent, {
      ...observation,
      sessionId: isOldNews && !lacksSession ? undefined : sessionId,
      // The relay's "none" is about the dialog that it reported, not about a hook's.
      pending: observation.pending === null && agent.dialogHook ? undefined : observation.pending,
    });
    followRelayDialog(agent, observation.pending);
  }
  for (const agent of state.fleet.agents) {
    if (seen.has(agent)) continue;
    const gone = agent.listed && agent.process === 'running';
    applyObservation(tx, state, agent, { name: agent.name, process: gone ? 'exited' : agent.process });
  }
}

/** Hooks can arrive before the relay first lists their session. The two are one agent. */
function adopt(tx: Transaction, state: RelayState, agent: Agent, stray: Agent): void {
  agent.pushes = stray.pushes;
  if (stray.pending) Object.assign(agent, { pending: stray.pending, dialogHook: stray.dialogHook });
  endEpisode(tx, stray, 'merged');
  writeBooks(tx, stray, 'replaced');
  forget(tx, state, stray);
}

/** Closes the books of a relay that is no longer configured. Its lessons are kept, in case it comes back. */
export function retire(state: RelayState, world: World): Effects {
  return transact(state, world, (tx) => {
    for (const open of state.fleet.incidents) resolveIncident(tx, open, 'removed');
    for (const agent of state.fleet.agents) forget(tx, state, agent);
    state.fleet = { ...newFleet(), sequence: state.fleet.sequence, lessons: state.fleet.lessons };
  });
}

/** The order in which to read agents when not all can be: those with a step due, then whoever has waited longest. */
export function readingOrder(fleet: Fleet, now: number, pollInterval: number): string[] {
  const urgency = (agent: Agent): number => {
    const due = Math.min(agent.next?.at ?? Infinity, agent.assessment.recheckAt ?? Infinity) <= now;
    // A suspect's head start is bounded, so that no agent is starved.
    const headStart = due ? 8 : agent.episode || agent.life.stage === 'starting' || troubleOf(agent) ? 2 : 0;
    return agent.readAt - headStart * pollInterval;
  };
  return fleet.agents
    .filter((agent) => agent.listed)
    .map((agent) => ({ name: agent.name, order: urgency(agent) }))
    .sort((a, b) => a.order - b.order)
    .map(({ name }) => name);
}
