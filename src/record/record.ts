import type { Assessment, Condition } from '../domain/analysis.ts';
import type { Heartbeat, Observation, RelayMessage, ToolKind, Trail, Workspace } from '../domain/observation.ts';
import { newCursor, type OutputCursor } from '../reading/output.ts';
import type { Dialog, Failure, Signs } from '../reading/signs.ts';
import type { Stream } from '../reading/streams.ts';
import { newStepWindow, type StepWindow } from './steps/window.ts';

/** `screen` is a known CLI's. `output` is a log, or any other program's screen. Only `merge.ts` tells them apart. */
export type Source = 'hook' | 'transcript' | 'screen' | 'output';

/** Something that is so at present. */
export interface Fact {
  since: number;
  confidence: number;
  source: Source;
}

/** What an agent's sources can show between them, and so what may be concluded when they show nothing. */
export interface Coverage {
  /** Every call comes with its whole result. */
  steps: boolean;
  /** An open dialog would be seen. */
  dialogs: boolean;
  /** The CLI's own screen is being read, so it would be seen to quit. */
  screen: boolean;
  /** How sure it is that an agent which shows nothing is doing nothing. */
  silence: number;
}

export interface Task {
  text?: string;
  /** It, or what goes with it, was longer than the record keeps. */
  cut?: boolean;
  /** A digest of the task that the relay or the configuration last gave. */
  given?: number;
  /** What a person has added since. */
  followUps: string[];
  /** The task that this one replaced. `unfinished`: a person stopped the agent in the middle of it. */
  earlier?: { text: string; unfinished: boolean };
  /** It is an earlier process's, and nothing has yet shown this one to be working on it. */
  inherited?: boolean;
}

/** The stretch since the last prompt. */
export interface Turn {
  /** `fresh`: there has been no prompt yet. `unknown`: the sources do not show turns. */
  state: 'unknown' | 'fresh' | 'busy' | 'over' | 'interrupted' | 'failed';
  since: number;
  /** The source that last moved `state`. */
  source?: Source;
  prompt?: Prompt;
  acted?: boolean;
  /** A question that the CLI's own tool put in the conversation. */
  question?: string;
  /** When the agent said something after which the source may not mark the turn's end. */
  mayHaveEndedAt?: number;
}

export interface Prompt {
  /** `command`: such as `/compact`, which is the CLI's business and not work. */
  by: 'person' | 'tracker' | 'schedule' | 'background' | 'command';
  at: number;
  /** A digest of its words. */
  key?: number;
  /** A command's words, which are a request if the agent goes on to act. */
  command?: string;
  /** Of a message of ours. */
  ref?: string;
  /** It is a question, and not the last one again. */
  asks?: boolean;
  /** It has become the task, and stays so if the agent acts on it. */
  newTask?: boolean;
  /** It seems to have been taken back with Escape, though no source says so. */
  takenBack?: boolean;
  /** How many more lines of a log are taken as the reply to it. */
  replyLines?: number;
}

/** How the agent left its work when it last stopped. It holds until new work arrives. */
export interface Ending {
  /** `cleared`: a person put the conversation away. */
  closing: 'done' | 'unclear' | 'paused' | 'asking' | 'cleared';
  words: string;
  since: number;
  /** New lines in a log since then. */
  linesAfter?: number;
}

export interface OpenCall {
  id?: string;
  action: string;
  at: number;
  tool?: ToolKind;
  quick?: boolean;
}

/** One line of work: the agent's own, or a subagent's. */
export interface Thread {
  calls: OpenCall[];
  /** What was said since the last step, kept for the step that it leads to. */
  said?: string;
  steps: StepWindow;
  lastEventAt: number;
}

/** Work that goes on after a turn has ended, and will wake the agent. */
export interface BackgroundWork {
  id: string;
  /** `unknown`: the CLI says only that there is some. */
  kind: 'agent' | 'shell' | 'schedule' | 'unknown';
  since: number;
  firesAt?: number;
  /** A digest of the prompt that a schedule sends. */
  sends?: number;
}

export interface ContextUse {
  /** In percent. `drop`: how far it fell at the last reading that differed. `shown`: the CLI is showing it. */
  meter?: { left: number; drop: number; shown: boolean };
  used?: number;
  window?: number;
  /** The times of compactions that followed each other with next to no work between. */
  compactions: number[];
  stepsSinceCompaction: number;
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

export interface LogRepeats {
  errors: RecurringError[];
  /** Digests of the lines since the last new one. */
  stale: number[];
  repeated?: { text: string; count: number };
  fatal?: { text: string; linesSince: number };
}

/** Who has reported what. Digests are oldest first. */
export interface Sources {
  heard: Partial<Record<'hook' | 'transcript' | 'status', boolean>>;
  output?: 'screen' | 'output';
  /** The last poll could not read the agent. */
  unread?: boolean;
  finishedCalls: number[];
  hookOnly: number[];
  transcriptOnly: number[];
}

export interface Session {
  id?: string;
  /** The last one of the process before. */
  earlierId?: string;
  /** Digests of where its hooks first and last came from, if they give no name. */
  places?: [first: number, last: number];
  /** It is one of a series of runs with no terminal. */
  headless?: boolean;
  /** It has had its prompt. A headless run has only one. */
  prompted?: boolean;
  /** What the process before left, if that was a headless run. */
  lastRun?: Pick<AgentRecord, 'api' | 'failure'> & { steps: StepWindow };
  ended?: { onPurpose: boolean; switching?: boolean; at: number };
  /** Digests of the heartbeat sessions that a newer one has replaced. */
  retired: number[];
}

/** The text from which reminders, handoffs and alerts are written. */
export interface Notes {
  lastActivity?: string;
  lastWords?: string;
  logLines: string[];
  screen?: string[];
  messages: RelayMessage[];
  filesChanged: string[];
  trail?: Trail;
  continuityNote?: string;
}

/** Everything known of one agent between ticks. Plain JSON, redacted and bounded. Only the fold writes it. */
export interface AgentRecord {
  runId?: string;
  cli?: string;
  process: Observation['process'];
  personAttached?: boolean;
  atShell?: boolean;
  /** Set while it is over its limit. */
  memory?: { mb: number; since: number; samples: number };
  session: Session;
  heartbeat?: Heartbeat;

  task: Task;
  turn: Turn;
  ending?: Ending;
  hold?: Assessment['hold'];
  dialog?: Dialog & Fact & { resetAt?: number; subagent?: string };
  failure?: Failure & Fact & { resetAt?: number };
  /** Tries at one request to the model, and turns in a row that ended in its failure. */
  api: { requests: number; failedTurns: number };
  main: Thread;
  subagents: (Thread & { id: string })[];
  background: BackgroundWork[];
  /** The agent's own to-do list. */
  plan?: { items: { id: number; done: boolean; text?: string }[]; at: number };
  context: ContextUse;
  /** What its screen or log showed at the last read. */
  signs: Signs;
  draftSince?: number;
  log: LogRepeats;
  workspace?: Pick<Workspace, 'digest' | 'lastCommit' | 'progressStamp'>;
  /** The values of `current_task` in task-state.json. */
  taskStates: { names: string[]; movedAt?: number };
  receipts: [ref: string, state: 'delivered' | 'answered'][];

  /** When a poll last read it, and when it last sent anything itself. */
  readAt: number;
  heardAt?: number;
  lastProgressAt?: number;
  lastStepAt?: number;
  /** The last sign of life, progress or not. */
  activeAt: number;
  /** Quiet counts from no earlier than this: the first sighting, someone else's prompt, or the end of that turn. */
  quietFrom: number;
  /** Digests of the content seen lately, oldest first. */
  seen: number[];

  notes: Notes;
  sources: Sources;
  coverage: Coverage;
  cursor: OutputCursor;
  stream?: Stream;
  /** The last verdict, which dates a condition whose detector cannot. */
  verdict?: { condition: Condition; since: number };
}

export function newThread(at: number): Thread {
  return { calls: [], steps: newStepWindow(), lastEventAt: at };
}

export function newRecord(now: number): AgentRecord {
  return {
    process: 'running',
    session: { retired: [] },
    task: { followUps: [] },
    turn: { state: 'unknown', since: now },
    api: { requests: 0, failedTurns: 0 },
    main: newThread(0),
    subagents: [],
    background: [],
    context: { compactions: [], stepsSinceCompaction: 0 },
    signs: { busy: false, atPrompt: false },
    log: { errors: [], stale: [] },
    taskStates: { names: [] },
    receipts: [],
    readAt: now,
    activeAt: now,
    quietFrom: now,
    seen: [],
    notes: { logLines: [], messages: [], filesChanged: [] },
    sources: { heard: {}, finishedCalls: [], hookOnly: [], transcriptOnly: [] },
    coverage: { steps: false, dialogs: false, screen: false, silence: 0 },
    cursor: newCursor(),
  };
}
