import type { AgentEvent } from '../../domain/observation.ts';
import {
  apiErrorEvent,
  backgroundEvents,
  dialogEvent,
  resultEvents,
  turnEndEvent,
} from '../../reading/events/build.ts';
import {
  COMPACTION_READERS,
  commandHandler,
  readCall,
  readPermissionRequest,
  readSessionEnd,
  readSessionStart,
} from '../../reading/events/hook-readers.ts';
import { type Fields, fieldsOf, itemsOf, numberOf, textOf } from '../../reading/events/json.ts';
import { toolCall } from '../../reading/events/tools.ts';
import type { HookProfile, HookReader } from '../cli.ts';
import { claudeOutcome, claudePrompt, claudeToolOutcome, tools } from './tools.ts';

/** The transcript has the tokens used, and only the hooks have the size of the window. */
function windowEvents(payload: Fields): AgentEvent[] {
  const window = numberOf(fieldsOf(payload.context_window).context_window_size);
  return window ? [{ kind: 'tokens', window }] : [];
}

const readBatch: HookReader = (payload) => {
  const calls = itemsOf(payload.tool_calls);
  const results = calls.flatMap(({ tool_use_id: id, tool_name, tool_input, tool_response }) =>
    resultEvents(id, toolCall(tools, tool_name, tool_input, calls[0]?.tool_use_id), claudeOutcome(tool_response)),
  );
  return [...windowEvents(payload), ...results];
};

const readFailure: HookReader = (payload, call) => [
  ...resultEvents(payload.tool_use_id, call, claudeOutcome(payload.error, true)),
  ...(payload.is_interrupt ? [{ kind: 'interrupted' } as const] : []),
];

/** Older versions list neither background tasks nor schedules, which is not to say that there are none. */
const readStop: HookReader = (payload) => {
  const { background_tasks: tasks, session_crons: crons } = payload;
  const [waiting, scheduled] = [tasks, crons].map((list) => (Array.isArray(list) ? list.length > 0 : undefined));
  return [
    ...windowEvents(payload),
    ...itemsOf(tasks).flatMap(({ id, type }) =>
      backgroundEvents(id, /shell|monitor/.test(textOf(type)) ? 'shell' : 'agent'),
    ),
    { ...turnEndEvent(textOf(payload.last_assistant_message)), waiting, scheduled },
  ];
};

const readElicitation: HookReader = ({ message }) => [dialogEvent(textOf(message), true)];

const readNotification: HookReader = (payload, call) => {
  const type = textOf(payload.notification_type);
  if (type === 'permission_prompt') return [dialogEvent(textOf(payload.message))];
  if (/^elicitation_.*dialog$/.test(type)) return readElicitation(payload, call);
  return type === 'idle_prompt' ? [turnEndEvent()] : [];
};

export const hooks: HookProfile = {
  readers: {
    SessionStart: readSessionStart,
    UserPromptSubmit: ({ prompt }) => claudePrompt(textOf(prompt)),
    PreToolUse: readCall,
    PostToolUse: (payload, call) => resultEvents(payload.tool_use_id, call, claudeToolOutcome(payload.tool_response)),
    PostToolUseFailure: readFailure,
    PostToolBatch: readBatch,
    PermissionRequest: readPermissionRequest,
    Notification: readNotification,
    Elicitation: readElicitation,
    ElicitationResult: () => [{ kind: 'status', state: 'busy' }],
    Interrupt: ({ reason }) => [{ kind: 'interrupted', refused: reason === 'permission_denied' || undefined }],
    Stop: readStop,
    StopFailure: (payload) => [
      apiErrorEvent(textOf(payload.last_assistant_message) || textOf(payload.error_details), payload.error),
    ],
    SubagentStart: () => [{ kind: 'prompt', text: '' }],
    SubagentStop: (payload) => (payload.agent_id ? [turnEndEvent()] : []),
    ...COMPACTION_READERS,
    SessionEnd: readSessionEnd,
  },
  contextOn: ['UserPromptSubmit', 'PostToolUse', 'PostToolUseFailure', 'PostToolBatch'],
  stop: 'Stop',
  install: {
    file: 'settings.json',
    // `PostToolBatch` covers every result, rejected edits too.
    events: [
      'SessionStart',
      'UserPromptSubmit',
      'PreToolUse',
      'PostToolBatch',
      'PermissionRequest',
      'Notification',
      'Elicitation',
      'ElicitationResult',
      'Interrupt',
      'Stop',
      'StopFailure',
      'SubagentStop',
      'PostCompact',
      'SessionEnd',
    ],
    handler: commandHandler,
    afterwards: 'Restart any Claude Code session that is already running.',
  },
};
