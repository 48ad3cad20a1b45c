import { newStepWindow, type StepWindow } from '../conditions/repetition/index.ts';
import type { Assessment, Condition, Finding } from '../domain/analysis.ts';
import type { Observation, RelayMessage, Trail, Workspace } from '../domain/observation.ts';
import type { Signs } from '../reading/signs.ts';
import { newSession, type SessionMemory } from './session/index.ts';

/** What the agent said of its work when it stopped. It holds until new work arrives. */
export interface Stance {
  condition: 'done' | 'paused' | 'asking';
  words: string;
  confidence: number;
  since: number;
}

/** The stretch since the last prompt. */
export interface Turn {
  /** Set when the prompt was a message of ours. */
  ours?: { ref?: string };
  /** Set when it was someone else's. */
  promptAt?: number;
  acted?: boolean;
  /** A question that the CLI's own tool put in the conversation. */
  question?: string;
  /** How many more lines of an unknown program's output are taken as a reply to the prompt. */
  replyLines?: number;
}

/** An error line that keeps coming back in a log. */
export interface RecurringError {
  key: number;
  text: string;
  count: number;
  /** Lines, and new lines, since it was last seen. */
  linesSince: number;
  newsSince: number;
  /** Something new was printed between its last two sightings. */
  varied: boolean;
}

/** What is known from the screen or the log. */
export interface OutputMemory {
  /** `cli`: a known CLI's frame. Absent until something has been printed. */
  source?: 'cli' | 'screen' | 'log';
  /** The known CLI whose frame this process has shown. */
  framedBy?: string;
  /** Of the last read, so that an unchanged one costs nothing. */
  digest?: number;
  signs: Signs;
  /** Digests of the entries or lines of the last read, by which the next is joined on. */
  window: number[];
  /** Digests of the lines seen lately, oldest first. */
  seen: number[];
  /** Of the end of the conversation, and the spinner's last token count. Either one moving is a sign of life. */
  tail?: number;
  tokens?: number;
  /** How many different calls the screen shows. */
  callsInView?: number;
  failureSince?: number;
  resetAt?: number;
  draftSince?: number;
  /** A hang that was already under way when the agent was first seen. */
  stalledAtFirstSight?: boolean;
  refrain?: Finding;
  /** The latest call, while the screen hides what it does or prints. */
  hidden?: { action: string; say?: string; failed?: boolean; keys: number[]; repeats: number };
  /** The row of folded calls last counted. */
  folded?: { key: number; count: number };
  /** When the context was compacted, with next to no work since. */
  compactions: number[];
  stepsSinceCompaction: number;
  errors: RecurringError[];
  /** Digests of the log lines since the last new one. */
  stale: number[];
  repeated?: { text: string; count: number };
  fatal?: { text: string; linesSince: number };
  newsSinceStance: number;
}

/** Everything known of one agent between ticks. Plain JSON, redacted and bounded. */
export interface AgentMemory {
  runId?: string;
  cli?: string;
  process: Observation['process'];
  personAttached?: boolean;
  atShell?: boolean;
  memoryMb?: number;
  /** `drop`: how far it fell at the last reading that differed. */
  context?: { left: number; drop: number };

  task?: string;
  /** A digest of the task that the source last gave. */
  givenTask?: number;
  /** Absent while it is not known whether there is any. */
  work?: Assessment['work'];
  stance?: Stance;
  turn: Turn;
  /** The end of the last turn reported by events. */
  restedAt?: number;
  receipts: [ref: string, state: 'delivered' | 'answered'][];

  readAt: number;
  lastProgressAt?: number;
  /** The first sighting, or the last time that someone else gave the agent something to do or stopped it. */
  stirredAt: number;
  /** The last sign of life, progress or not. */
  activeAt: number;
  lastStepAt?: number;
  verdict?: { condition: Condition; since: number };

  output: OutputMemory;
  steps: StepWindow;
  session: SessionMemory;

  lastActivity?: string;
  lastWords?: string;
  logLines: string[];
  screen?: string[];
  messages: RelayMessage[];
  filesChanged: string[];
  workspace?: Pick<Workspace, 'digest' | 'lastCommit' | 'progressStamp'>;
  taskStates: string[];
  taskMovedAt?: number;
  trail?: Trail;
  continuityNote?: string;
}

export function newMemory(now: number): AgentMemory {
  return {
    process: 'running',
    turn: {},
    receipts: [],
    readAt: now,
    stirredAt: now,
    activeAt: now,
    output: {
      signs: { busy: false, atPrompt: false },
      window: [],
      seen: [],
      compactions: [],
      stepsSinceCompaction: 0,
      errors: [],
      stale: [],
      newsSinceStance: 0,
    },
    steps: newStepWindow(),
    session: newSession(),
    logLines: [],
    messages: [],
    filesChanged: [],
    taskStates: [],
  };
}

/** The moment from which an agent with nothing to show counts as quiet. */
export function quietSince({ lastProgressAt = 0, stirredAt }: AgentMemory): number {
  return Math.max(lastProgressAt, stirredAt);
}
