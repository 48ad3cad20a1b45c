import type { Judgement } from '../domain/judgement.ts';
import type { Observation } from '../domain/observation.ts';
import type { Answer } from '../domain/pending.ts';
import type { HostNews, Offer } from '../domain/push.ts';
import type { AnswerResult } from '../policy/dialogs.ts';
import type { HookOrder } from './monitoring/protocol.ts';

export interface PollRequest {
  /** What the last poll returned, as it was stored. */
  cursor?: unknown;
  /** The agents known so far, most in need of a read first. One not named here is new, and goes before them. */
  priority: string[];
  /** Requests this poll may make. Agents beyond it come back `unread`. */
  budget: number;
  now: number;
  /** Asks a host to gather this relay's hooks. */
  hooks?: HookOrder;
}

export interface Poll {
  /** The relay's kind, found out if the configuration does not say. */
  type: 'agent-relay' | 'monitoring';
  /** Every agent there is, and any known to have just exited or been released. One left out is gone. */
  agents: Observation[];
  /** The CLI with which a host answers questions for the model. */
  judge?: string;
  /** Small JSON, stored with the relay's state and handed to the next poll and to the next client. */
  cursor?: unknown;
  /** From a host that gathers hooks. */
  news?: HostNews;
}

/** `clear` is Ctrl-U, `ROWS_CLEARED` times, after a Ctrl-K: in vim mode Ctrl-U spares the character under the cursor. */
export type Key = 'enter' | 'escape' | 'clear';

/** In Claude Code one Ctrl-U wipes one row of the box, and a hundred at once are taken for a paste and ignored. */
export const ROWS_CLEARED = 20;

export interface Launch {
  /** The handoff, or a note for the resumed conversation. Absent: the agent's own task. */
  message?: string;
  /** The conversation to carry on. Absent: a fresh start. */
  resumeSessionId?: string;
}

/** One relay, of any kind. Every method throws a `RelayError`. */
export interface RelayClient {
  poll(request: PollRequest): Promise<Poll>;
  /** A fresh read of one agent's process, screen or log tail, and whether a person is at it. Moves no cursor. */
  look(agent: string): Promise<Observation>;
  /** Raw text into the terminal, with no Enter. */
  type(agent: string, text: string): Promise<void>;
  press(agent: string, key: Key): Promise<void>;
  /** The relay's own message route. */
  message(agent: string, text: string): Promise<void>;
  /**
   * Takes back an offer, and with `send` tries the channels that type nothing. Names the one that took it, now or
   * earlier. Only a host has any.
   */
  deliver?(agent: string, offer: Offer, send: boolean): Promise<string | undefined>;
  answer?(agent: string, answer: Answer): Promise<AnswerResult | undefined>;
  /** Puts a question for the model to the CLI that a host's poll named. */
  judge?(evidence: string): Promise<Judgement | undefined>;
  /** Harmless when the agent is already gone. */
  stop(agent: string): Promise<void>;
  /** Asked before anything is stopped: why this launch would lose some of the agent's task or work, if it would. */
  whyNotLaunch?(agent: string, launch: Launch): Promise<string | undefined>;
  /** Has a text that is too long to type put in a file beside the agent, and gives the line that names it. */
  fileText?(agent: string, text: string): Promise<string | undefined>;
  /** Says whether the launch's message went with it; if not, the caller sends it afterwards. */
  start(agent: string, launch: Launch): Promise<{ messageCarried: boolean }>;
  /** Only where the relay restarts in one request. Otherwise the caller stops and starts. */
  restart?(agent: string, launch: Launch): Promise<{ messageCarried: boolean }>;
}

/** `unsupported`: the relay has no such route. After `timeout` or `network`, the request may have been carried out. */
export type RelayFault = 'network' | 'timeout' | 'refused_key' | 'bad_reply' | 'rejected' | 'not_found' | 'unsupported';

/** Its message names the cause in words fit for an alert, and holds no secret. */
export class RelayError extends Error {
  readonly fault: RelayFault;

  constructor(fault: RelayFault, message: string) {
    super(message);
    this.name = 'RelayError';
    this.fault = fault;
  }
}

/** A 404 does not say whether the route or the thing named in it is missing. */
export function isMissingRoute(error: unknown): error is RelayError & { fault: 'unsupported' | 'not_found' } {
  return error instanceof RelayError && (error.fault === 'unsupported' || error.fault === 'not_found');
}
