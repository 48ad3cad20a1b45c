import * as z from 'zod';
import { pendingSchema } from './pending.ts';
import { placeSchema } from './place.ts';
import { spentSchema } from './usage.ts';

/** What a tool is for. `read` only looks, and answers at once; `plan` keeps the agent's own to-do list. */
export const toolKindSchema = z.enum(['shell', 'edit', 'read', 'wait', 'ask', 'delegate', 'plan']);
export type ToolKind = z.infer<typeof toolKindSchema>;

/** One thing an agent did: any of what it said, the command or tool call, and what came back. */
export const stepSchema = z.object({
  say: z.string().optional(),
  action: z.string().optional(),
  output: z.string().optional(),
  /** Set only when the source says so; otherwise failure is read from the output. */
  failed: z.boolean().optional(),
  /** Absent where the source does not name its tools, or the tool is unknown. */
  kind: toolKindSchema.optional(),
  /** The same for calls that the model made in one reply, before it saw any of their results. */
  batch: z.string().optional(),
  /** The files that it changes or reads. */
  files: z.array(z.string()).optional(),
});
export type Step = z.infer<typeof stepSchema>;

/** Before a command, as the action of a step that found it still running. */
export const WAITING_FOR = 'Waiting for ';

/** A rendered terminal. */
const screenSchema = z.object({
  cols: z.number().int(),
  /** One entry a row, without trailing blanks. */
  lines: z.array(z.string()),
  /** Stretches drawn dim, as [row, start, end) indexes into `lines`. Absent when the source has no styles. */
  dim: z.array(z.tuple([z.number(), z.number(), z.number()])).optional(),
  /** Stretches drawn in inverse video, in the same form. */
  inverse: z.array(z.tuple([z.number(), z.number(), z.number()])).optional(),
  cursor: z.object({ row: z.number(), col: z.number() }).optional(),
});
export type Screen = z.infer<typeof screenSchema>;

const EVENT_FIELDS = {
  /** On the tracker's clock. Absent means "at this observation". */
  at: z.number().optional(),
  /** Set on a subagent's events, whose steps are kept apart from its parent's. */
  subagent: z.string().optional(),
  /** Set on a hook's events: a transcript may report the same ones again, later. */
  fromHook: z.boolean().optional(),
};

function eventOf<Kind extends string, Shape extends z.ZodRawShape>(
  kind: Kind,
  shape: Shape,
): z.ZodObject<{ kind: z.ZodLiteral<Kind> } & typeof EVENT_FIELDS & Shape> {
  return z.object({ kind: z.literal(kind), ...EVENT_FIELDS, ...shape });
}

/** What hooks and transcripts are read into, whatever the CLI. */
export const agentEventSchema = z.discriminatedUnion('kind', [
  eventOf('session_start', {
    sessionId: z.string().optional(),
    resumed: z.boolean().optional(),
    /** The same process has put its conversation away, as on `/clear`. */
    cleared: z.boolean().optional(),
    /** A run with no terminal, which a loop may start again and again. */
    headless: z.boolean().optional(),
  }),
  eventOf('session_end', {
    onPurpose: z.boolean(),
    /** The process goes on, with another session. */
    switching: z.boolean().optional(),
  }),
  eventOf('prompt', {
    text: z.string(),
    /** Set when the CLI woke the agent itself. */
    by: z.enum(['schedule', 'background']).optional(),
  }),
  eventOf('say', {
    text: z.string(),
    /** The source may not mark the end of this turn, so if nothing follows, these were its last words. */
    mayBeLast: z.boolean().optional(),
  }),
  eventOf('call', {
    id: z.string().optional(),
    action: z.string(),
    tool: toolKindSchema.optional(),
    /** It takes a moment once it is allowed to run, so if it stays open it is waiting for approval. */
    quick: z.boolean().optional(),
  }),
  eventOf('result', { id: z.string().optional(), step: stepSchema, files: z.array(z.string()).optional() }),
  eventOf('dialog', { question: z.boolean(), text: z.string() }),
  eventOf('turn_end', {
    text: z.string().optional(),
    /** The CLI's own word on whether background work will wake the agent. Absent: `background` events decide. */
    waiting: z.boolean().optional(),
    /** Its word on whether a schedule will. */
    scheduled: z.boolean().optional(),
  }),
  eventOf('background', {
    id: z.string(),
    /** Absent when it has ended. */
    running: z.enum(['agent', 'shell', 'schedule']).optional(),
    /** For a schedule that fires once: how long from now. */
    inMs: z.number().optional(),
    /** For a schedule: a digest of the prompt that it sends. */
    sends: z.number().optional(),
  }),
  eventOf('plan', {
    items: z.array(z.object({ id: z.string(), text: z.string().optional(), done: z.boolean() })),
    /** These amend the list rather than replace it. */
    partial: z.boolean().optional(),
  }),
  /** What the CLI says of itself at this moment, as in Claude Code's status file. */
  eventOf('status', { state: z.enum(['busy', 'idle', 'permission', 'question']) }),
  eventOf('interrupted', {
    /** By refusing a dialog, rather than by Escape. */
    refused: z.boolean().optional(),
  }),
  eventOf('api_request', {}),
  eventOf('api_error', { text: z.string(), code: z.string().optional(), resetAt: z.number().optional() }),
  eventOf('tokens', { used: z.number().optional(), window: z.number().optional() }),
  eventOf('compaction', { finished: z.boolean(), manual: z.boolean().optional() }),
]);
export type AgentEvent = z.infer<typeof agentEventSchema>;

export const relayMessageSchema = z.object({ from: z.string(), to: z.string(), text: z.string(), at: z.number() });
export type RelayMessage = z.infer<typeof relayMessageSchema>;

/** The part of an agent's trail that says where its work stands. */
export const trailSchema = z.object({
  task: z.string(),
  notes: z.array(z.string()),
  nextSteps: z.array(z.string()),
  filesChanged: z.array(z.string()),
});
export type Trail = z.infer<typeof trailSchema>;

const workspaceSchema = z.object({
  /** Changes whenever a file or the commit does. */
  digest: z.string(),
  filesChanged: z.array(z.string()),
  lastCommit: z.string().optional(),
  /** Other agents work in the same tree, so a change there is not this agent's progress. */
  shared: z.boolean().optional(),
  /** `last_updated` in progress.json. */
  progressStamp: z.string().optional(),
  /** `current_task` in task-state.json. */
  currentTask: z.string().optional(),
});
export type Workspace = z.infer<typeof workspaceSchema>;

const heartbeatSchema = z.object({
  /** When the tracker received it. The agent's own clock is never trusted. */
  receivedAt: z.number(),
  sessionId: z.string().optional(),
  status: z.enum(['active', 'paused', 'completed']),
  currentTask: z.string().optional(),
  /** A long operation that the agent has announced, and how long after this beat it may run. */
  operation: z.object({ name: z.string(), durationMs: z.number() }).optional(),
  /** The project's own staleness limit, in place of `heartbeatStale`. */
  staleMs: z.number().optional(),
});
export type Heartbeat = z.infer<typeof heartbeatSchema>;

/** What the source can do to one agent. A step that it cannot take is skipped, never faked. */
export const abilitiesSchema = z.object({
  /** Raw text and keys into its terminal. */
  type: z.boolean(),
  /** The relay's own message route. */
  message: z.boolean(),
  stop: z.boolean(),
  /** It can be started again, with a recipe that we or the relay hold. */
  start: z.boolean(),
  /** A start can carry on the old conversation. */
  resume: z.boolean(),
  /** Its host has a channel that gives it messages with nothing typed. */
  inbox: z.boolean().optional(),
});
export type Abilities = z.infer<typeof abilitiesSchema>;

export const NO_ABILITIES: Abilities = { type: false, message: false, stop: false, start: false, resume: false };

/** What is seen of one agent at one moment. An absent field means "nothing new", never "nothing there". */
export const observationSchema = z.object({
  name: z.string(),
  /** `released`: stopped on purpose. */
  process: z.enum(['running', 'exited', 'released']),
  /** Differs for each process that has held this name. */
  runId: z.string().optional(),
  sessionId: z.string().optional(),
  cli: z.string().optional(),
  task: z.string().optional(),
  can: abilitiesSchema.optional(),
  place: placeSchema.optional(),
  /** The dialog that is open, from a source that can tell. Null: none is. */
  pending: pendingSchema.nullable().optional(),
  /** The agent is listed but its output was not read this time, so nothing may be concluded from silence. */
  unread: z.boolean().optional(),
  personAttached: z.boolean().optional(),
  /** The CLI has quit and its terminal is back at a shell. */
  atShell: z.boolean().optional(),
  screen: screenSchema.optional(),
  /** The log's last lines, overlapping what was seen before. */
  logTail: z.array(z.string()).optional(),
  /** Log lines written since the last observation. */
  newLogLines: z.array(z.string()).optional(),
  /** New since the last observation, oldest first. Hooks and a transcript may both report one call. */
  events: z.array(agentEventSchema).optional(),
  /** Tokens used since the last observation. Each is given once. */
  spent: z.array(spentSchema).optional(),
  /** New relay messages to or from this agent. */
  messages: z.array(relayMessageSchema).optional(),
  heartbeats: z.array(heartbeatSchema).optional(),
  trail: trailSchema.optional(),
  continuityNote: z.string().optional(),
  workspace: workspaceSchema.optional(),
  memoryMb: z.number().optional(),
  contextPercentLeft: z.number().optional(),
  /** Things the source did that belong in the agent's history, such as moving a stale lock aside. */
  notes: z.array(z.string()).optional(),
});
export type Observation = z.infer<typeof observationSchema>;

/** A message of ours, kept so that its echo is not taken for progress, a task or a person's draft. */
export interface SentMessage {
  /** Letters only, and written in the text. */
  ref: string;
  text: string;
  at: number;
}

/** Every message of ours starts with this. */
export const MESSAGE_MARK = '[Progress Tracker]';
