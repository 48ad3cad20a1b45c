import { SECOND } from '../domain/duration.ts';
import type { Heartbeat, Observation } from '../domain/observation.ts';
import { tidyPlace } from '../domain/place.ts';
import type { HookPush } from '../domain/push.ts';
import { clip, hash, oneLine } from '../domain/text.ts';
import { bearsOnDialog, followHookDialog } from '../policy/dialogs.ts';
import type { Job, MessageJob } from '../policy/jobs/job.ts';
import { finishJob, isStale } from '../policy/jobs/outcomes.ts';
import { actionById } from '../policy/jobs/queue.ts';
import { callOffForbidden } from '../policy/ladder/decide-agent.ts';
import { scheduleFor } from '../policy/ladder/schedule.ts';
import type { Agent, DialogHook } from '../policy/state.ts';
import type { Transaction } from '../policy/transaction.ts';
import { troubleOf } from '../policy/trouble.ts';
import type { EventOf } from '../reading/events/build.ts';
import type { Session } from '../record/record.ts';
import { isLateBeat } from '../record/session.ts';
import { addAgent, applyObservation } from './absorb.ts';
import { earlierRunIn } from './runs.ts';
import { agentNamed, type RelayState } from './state.ts';

const MAX_FOLDER_CHARS = 100;
const ID_CHARS = 6;
/** Longer than a CLI takes from ending one session to starting the next. */
const SWITCH_MS = 10 * SECOND;

/** A heartbeat or a hook's events. It needs a name or a session id. */
export interface Push extends HookPush {
  heartbeat?: Heartbeat;
  /** Whether the reply to this push can carry a message to the agent. */
  canReply: boolean;
}

/**
 * A hook joins the relay's own agent by session id. Otherwise the name given wins, then the agent that has or had the
 * session, and failing that a name is made.
 */
export function nameFor(state: RelayState, push: Push): string {
  const { agent, sessionId, heartbeat } = push;
  // After a `/clear`, a broker goes on listing the first session.
  const idsOf = (known: Agent): unknown[] => [known.sessionId, sessionOf(state, known.name)?.id];
  const sameSession = state.fleet.agents.filter((known) => sessionId !== undefined && idsOf(known).includes(sessionId));
  const listed = heartbeat && agent ? undefined : sameSession.find((known) => known.listed);
  return listed?.name ?? agent ?? (sameSession[0] ?? predecessorOf(state, push))?.name ?? madeName(state, push);
}

/**
 * The agent whose process has begun this session in place of its last. No hook names that one, so it is told by its
 * folder, and by having just said that it is switching. Codex does not say, so it must be alone there.
 */
function predecessorOf(state: RelayState, push: Push): Agent | undefined {
  const start = startIn(push);
  if (!start) return undefined;
  if (!start.cleared && !start.resumed) return earlierRunIn(state, placeOf(push));
  const here = state.fleet.agents.flatMap((agent) => {
    const session = sessionOf(state, agent.name);
    return agent.process === 'running' && session?.places?.includes(placeOf(push)) ? { agent, end: session.ended } : [];
  });
  const switches = here.flatMap(({ agent, end }) => (end?.switching ? { agent, at: end.at } : []));
  const lastAt = Math.max(...switches.map(({ at }) => at));
  const switching = switches.filter(({ at }) => lastAt - at < SWITCH_MS);
  const candidates = switching.length > 0 ? switching : here.filter(({ end }) => start.cleared && !end);
  // Agents that switch together may swap names unharmed, unless one has a terminal to be typed into.
  const isSafe = candidates.length === 1 || (switching.length > 1 && !switching.some(({ agent }) => agent.listed));
  return isSafe ? candidates[0]?.agent : undefined;
}

function madeName(state: RelayState, push: Push): string {
  const folder = push.cwd?.split(/[\\/]/).findLast(Boolean) ?? push.cli ?? 'agent';
  const named = (idChars: number): string =>
    oneLine(`${clip(folder, MAX_FOLDER_CHARS)}-${push.sessionId?.slice(-idChars)}`);
  // An agent keeps its name after `/clear`, and another process may then resume the session that it was named after.
  return named(startIn(push) && agentNamed(state, named(ID_CHARS)) ? 2 * ID_CHARS : ID_CHARS);
}

const startIn = ({ events }: Push): EventOf<'session_start'> | undefined =>
  events?.find((event) => event.kind === 'session_start');
const placeOf = ({ cli, cwd }: Push): number => hash(`${cli} ${cwd}`);
const sessionOf = (state: RelayState, name: string): Session | undefined => state.memories.get(name)?.session;

/** Takes a push in, and brings the next tick forward if something now falls due before it. */
export function receive(tx: Transaction, state: RelayState, name: string, push: Push): void {
  const agent = agentNamed(state, name) ?? addAgent(tx, name, false);
  const wasIn = troubleOf(agent);
  agent.heardAt = tx.now;
  if (push.events || agent.pushes === undefined) agent.pushes = push.events ? 'hooks' : 'heartbeats';
  const observation: Observation = {
    name,
    process: agent.process,
    cli: push.cli,
    sessionId: agent.listed && !push.events ? undefined : push.sessionId,
    // A host knows the branch and the terminal too.
    place: push.cwd && !agent.place?.terminal && !agent.place?.project ? tidyPlace({ cwd: push.cwd }) : undefined,
    events: push.events,
    pending: push.closes ? null : undefined,
    heartbeats: push.heartbeat && [push.heartbeat],
  };
  applyObservation(tx, state, agent, observation, { place: push.events && !push.agent ? placeOf(push) : undefined });
  const trouble = troubleOf(agent);
  const actionableAt = trouble && trouble !== wasIn ? scheduleFor(tx, agent, trouble).actionableAt : Infinity;
  const recheckAt = agent.assessment.recheckAt ?? Infinity;
  tx.fleet.wakeAt = Math.min(tx.fleet.wakeAt, actionableAt, recheckAt > tx.now ? recheckAt : Infinity);
}

/**
 * `receive`, and then the agent's dialog. It returns what to log: a log is read again after an eviction, and must not
 * reopen a dialog, so the caller saves the agent instead where `changesDialog`.
 */
export function takePush(
  tx: Transaction,
  state: RelayState,
  name: string,
  push: Push,
  heldBy: DialogHook['heldBy'],
): { toLog: Push; changesDialog: boolean } {
  const openId = agentNamed(state, name)?.pending?.id ?? push.closes;
  const toLog = { ...push, dialog: undefined, closes: openId === push.closes ? push.closes : undefined };
  receive(tx, state, name, toLog);
  const agent = agentNamed(state, name);
  const changesDialog = agent !== undefined && bearsOnDialog(agent, push);
  if (changesDialog) followHookDialog(agent, push, heldBy);
  return { toLog, changesDialog };
}

/** A hook that wakes an idle agent tells its model that these are not a user's words, so it carries only ours. */
export function wakesForReminder({ jobs: [job], assessment, pending }: Agent): boolean {
  const isReminder = job?.kind === 'message' && !job.phase && job.verbatim === undefined && !job.interruptId;
  return isReminder && !assessment.busy && !pending;
}

/** The agent for whom a message is waiting that the reply to this push may carry. */
export function collectorOf(state: RelayState, name: string, { canReply, heartbeat }: Push): Agent | undefined {
  const agent = agentNamed(state, name);
  const session = sessionOf(state, name);
  if (!canReply || (session && heartbeat && isLateBeat(session, heartbeat))) return undefined;
  return agent?.jobs.some(mayRideOnReply) ? agent : undefined;
}

/** A CLI tells its model that a hook's reply is not the user's word, so a person's goes that way only for want of another. */
function mayRideOnReply(job: Job): job is MessageJob {
  return job.kind === 'message' && !job.phase && (job.verbatim === undefined || job.notBefore === null);
}

/** Hands over the first waiting message that is still called for. */
export function collectMessage(tx: Transaction, agent: Agent): string | undefined {
  callOffForbidden(tx, agent);
  for (const job of agent.jobs) {
    const action = actionById(agent, job.actionId);
    if (!mayRideOnReply(job) || !action) continue;
    const stale = isStale(job, action, agent.assessment);
    const detail = stale ? 'the agent moved on first' : 'in the reply to its own hook or heartbeat';
    finishJob(tx, agent, job, { outcome: stale ? 'stale' : 'delivered', detail });
    if (!stale) return job.verbatim ?? action.text;
  }
  return undefined;
}
