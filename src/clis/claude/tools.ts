import { SECOND } from '../../domain/duration.ts';
import type { AgentEvent } from '../../domain/observation.ts';
import {
  backgroundEvents,
  type Outcome,
  planEvent,
  planTool,
  promptEvent,
  scheduleEvent,
} from '../../reading/events/build.ts';
import { fieldsOf, isFields, numberOf, stableJson, stringOf, textOf } from '../../reading/events/json.ts';
import type { Tool, Tools } from '../../reading/events/tools.ts';

/** Nothing says which schedule has fired, so all that fire only once go by this id. */
export const WAKE_UP = 'wake-up';

/** Where a background task writes, so to read it is to poll the task. */
const TASK_OUTPUT = /\/tasks\/[\w-]+\.output\b/;
const TEAMMATE_AT_REST =
  /<teammate-message teammate_id="([\w-]+)"[^>]{0,300}>\s{0,9}\{"type":"(?:idle_notification|shutdown_approved)"/g;
const NEVER_RAN =
  /^(?:The user (?:doesn't want to (?:proceed|take)|refused this\.)|\[Request interrupted|<tool_use_error>(?:Sibling tool call|Cancelled: parallel))/;

/** A tool whose result gives an id when it has left work running. */
function starts(running: 'agent' | 'shell', id: RegExp, kind?: Tool['kind']): Tool {
  return { kind, effects: (_, output) => backgroundEvents(id.exec(output)?.[1], running) };
}

const shell = { ...starts('shell', /^Command .{0,80}background.{0,30}ID: ([\w-]+)/, 'shell'), waits: TASK_OUTPUT };
/** A subagent goes by its id, and a teammate by its name. */
const agent = starts(
  'agent',
  /^(?:Async agent launched|Spawned successfully).{0,400}?agent(?:Id|_id): ([\w-]+)/s,
  'delegate',
);
const stop: Tool = { effects: (input) => backgroundEvents(input.task_id ?? input.shell_id) };
const poll: Tool = {
  kind: 'wait',
  effects: (input, output) =>
    /<status>(?:completed|failed|killed)</.test(output) ? backgroundEvents(input.task_id ?? input.bash_id) : [],
};

export const tools: Tools = {
  Bash: shell,
  PowerShell: shell,
  Edit: 'edit',
  MultiEdit: 'edit',
  Write: 'edit',
  NotebookEdit: 'edit',
  Read: { kind: 'read', waits: TASK_OUTPUT },
  Grep: 'read',
  Glob: 'read',
  LS: 'read',
  ToolSearch: 'read',
  AskUserQuestion: 'ask',
  ExitPlanMode: 'ask',
  Agent: agent,
  Task: agent,
  Workflow: starts('agent', /^Workflow launched.{0,40}ID: ([\w-]+)/, 'delegate'),
  Monitor: starts('shell', /^Monitor started \(task ([\w-]+)/, 'wait'),
  TaskOutput: poll,
  BashOutput: poll,
  TaskStop: stop,
  KillShell: stop,
  ScheduleWakeup: {
    kind: 'wait',
    effects: ({ stop, prompt, delaySeconds }) =>
      stop ? backgroundEvents(WAKE_UP) : [scheduleEvent(WAKE_UP, prompt, numberOf(Number(delaySeconds) * SECOND))],
  },
  CronCreate: {
    effects: ({ prompt }, output) => [scheduleEvent(/recurring job ([\w-]+)/.exec(output)?.[1] ?? WAKE_UP, prompt)],
  },
  CronDelete: { effects: ({ id }) => [id, WAKE_UP].flatMap((each) => backgroundEvents(each)) },
  TodoWrite: planTool('todos', 'content'),
  TaskCreate: {
    kind: 'plan',
    effects: ({ subject }, output) => {
      const id = /(?:^Task #|"id":")(\w+)/.exec(output)?.[1];
      return id ? [planEvent([{ id, text: subject }], true)] : [];
    },
  },
  TaskUpdate: {
    kind: 'plan',
    effects: ({ taskId: id, subject: text, status }) => (status ? [planEvent([{ id, text, status }], true)] : []),
  },
  TaskList: 'plan',
  TaskGet: 'plan',
};

/** The background work that a `<task-notification>` says has ended. A monitor's events have no status. */
export function endedBy(text: string): AgentEvent[] {
  const notices = text.startsWith('<task-notification>') ? text.split('<task-notification>') : [];
  return notices
    .filter((notice) => /<status>(?!running)|\[Monitor (?:timed out|stopped)/.test(notice))
    .flatMap((notice) => backgroundEvents(/<task-id>([^<]*)/.exec(notice)?.[1]));
}

/** The CLI's own notices come as prompts. They start a turn, but have no words of the user's. */
export function claudePrompt(text: string): AgentEvent[] {
  const resting = [...text.matchAll(TEAMMATE_AT_REST)].flatMap(([, name]) => backgroundEvents(name));
  const isNotice = /^<(?:task-notification>|teammate-message )/.test(text);
  return isNotice ? [...endedBy(text), ...resting, promptEvent('', 'background')] : [promptEvent(text)];
}

/** The text that Claude Code gives its model. Without a flag, its opening words tell a failure. */
export function claudeOutcome(content: unknown, isError?: boolean): Outcome {
  const text = textOf(content);
  const failed = isError ?? /^(?:<tool_use_error>|Exit code [1-9])/.test(text);
  const output = text.replace(/^<tool_use_error>/, 'Error: ').replace(/<\/tool_use_error>$/, '');
  return { output, failed: failed || undefined, skipped: NEVER_RAN.test(text) };
}

/** The structured result in Claude Code's `PostToolUse`, which for an edit holds the whole file. */
export function claudeToolOutcome(response: unknown): Outcome {
  if (!isFields(response)) return claudeOutcome(response, false);
  if (typeof response.stdout === 'string') return { output: `${response.stdout}\n${textOf(response.stderr)}` };
  if ('structuredPatch' in response) return { output: `Updated ${textOf(response.filePath)}` };
  const text = stringOf(fieldsOf(response.file).content) ?? stringOf(textOf(response.content ?? response.result));
  const steady = Object.entries(response).filter(([key]) => !key.startsWith('duration'));
  return { output: text ?? stableJson(Object.fromEntries(steady)) };
}
