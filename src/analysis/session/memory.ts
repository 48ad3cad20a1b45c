import type { StepWindow } from '../../conditions/repetition/index.ts';
import type { Heartbeat } from '../../domain/observation.ts';

export interface OpenCall {
  id?: string;
  action: string;
  at: number;
}

/** One line of work: the agent's own, or a subagent's. */
export interface Thread {
  calls: OpenCall[];
  /** What was said since the last step, kept for the step that it leads to. */
  said?: string;
  lastEventAt: number;
}

interface Subagent extends Thread {
  id: string;
  window: StepWindow;
}

export interface Turn {
  /**
   * `fresh`: no prompt yet. `cleared`: none since a person put the last conversation away. `waiting`: over, but with
   * background work that will wake the agent.
   */
  state: 'fresh' | 'cleared' | 'busy' | 'waiting' | 'over' | 'interrupted' | 'failed';
  since: number;
  /** Which source last spoke of the turn. */
  fromHook: boolean;
}

export interface ApiError {
  text: string;
  code?: string;
  resetAt?: number;
  at: number;
  /** Turns in a row that have ended in an error. */
  count: number;
}

export interface ContextUse {
  used?: number;
  window?: number;
  /** Growth at the last reading that differed. */
  jump?: number;
  /** The times of compactions that followed each other with next to no work between. */
  compactions: number[];
  stepsSinceCompaction: number;
}

/** What has been reported, so that nothing is counted twice. Digests, oldest first. */
export interface Ledger {
  finishedCalls: number[];
  hookOnly: number[];
  transcriptOnly: number[];
}

/** What hooks, transcripts and heartbeats have told of one agent. Plain JSON. */
export interface SessionMemory {
  sessionId?: string;
  /** Digests of where its hooks first and last came from, if they give no name. */
  places?: [first: number, last: number];
  main: Thread;
  subagents: Subagent[];
  turn?: Turn;
  /** Which sources have reported more than bare results. Without one, silence means nothing. */
  heard: { hooks?: boolean; transcript?: boolean };
  lastWords?: string;
  dialog?: { question: boolean; text: string; at: number; subagent?: string };
  apiError?: ApiError;
  /** Requests to the model since it last answered. */
  requests?: { count: number; firstAt: number };
  ended?: { onPurpose: boolean; switching?: boolean; at: number };
  context: ContextUse;
  ledger: Ledger;
  heartbeat?: Heartbeat;
  /** Digests of the heartbeat sessions that a newer one has replaced. */
  retiredSessions: number[];
}

/** The parts that belong to one conversation, as they are before it starts. */
export function blankConversation(): Omit<SessionMemory, 'heard' | 'ledger' | 'retiredSessions'> {
  return {
    main: { calls: [], lastEventAt: 0 },
    subagents: [],
    turn: undefined,
    lastWords: undefined,
    dialog: undefined,
    apiError: undefined,
    requests: undefined,
    ended: undefined,
    context: { compactions: [], stepsSinceCompaction: 0 },
  };
}

export function newSession(): SessionMemory {
  return {
    ...blankConversation(),
    heard: {},
    ledger: { finishedCalls: [], hookOnly: [], transcriptOnly: [] },
    retiredSessions: [],
  };
}

/** The memory for a new process under the same name. One that was beating gets a full period for its first beat. */
export function restartSession(previous: SessionMemory, now: number): SessionMemory {
  const beat = previous.heartbeat;
  const heartbeat = beat && { ...beat, receivedAt: now, operation: undefined };
  return {
    ...newSession(),
    retiredSessions: previous.retiredSessions,
    heartbeat: heartbeat?.status === 'active' ? heartbeat : undefined,
  };
}

/** Appends, dropping the oldest entries past `max`. */
export function remember<Item>(list: Item[], item: Item, max: number): void {
  list.push(item);
  if (list.length > max) list.splice(0, list.length - max);
}
