import type { AgentEvent } from '../../domain/observation.ts';
import { apiErrorEvent, dialogEvent, resultEvent, turnEndEvent } from '../../reading/events/build.ts';
import {
  COMPACTION_READERS,
  commandHandler,
  readCall,
  readPermissionRequest,
  readPrompt,
  readSessionEnd,
  readSessionStart,
} from '../../reading/events/hook-readers.ts';
import { type Fields, fieldsOf, itemsOf, numberOf, textOf } from '../../reading/events/json.ts';
import { toolCall } from '../../reading/events/tools.ts';
import type { HookProfile, HookReader } from '../cli.ts';
import { claudeOutcome, claudeToolOutcome, tools } from './tools.ts';

/** The transcript has the tokens used, and only the hooks have the size of the window. */
function windowEvents(payload: Fields): AgentEvent[] {
  const window = numberOf(fieldsOf(payload.context_window).context_window_size);
  return window ? [{ kind: 'tokens', window }] : [];
}

const readBatch: HookReader = (payload) => [
  ...windowEvents(payload),
  ...itemsOf(payload.tool_calls).map((call) =>
    resultEvent(call.tool_use_id, toolCall(tools, call.tool_name, call.tool_input), claudeOutcome(call.tool_response)),
  ),
];

const readFailure: HookReader = (payload, call) => [
  resultEvent(payload.tool_use_id, call, claudeOutcome(payload.error, true)),
  ...(payload.is_interrupt ? [{ kind: 'interrupted' } as const] : []),
];

const readStop: HookReader = (payload) => {
  const waiting = itemsOf(payload.background_tasks).length + itemsOf(payload.session_crons).length > 0;
  return [...windowEvents(payload), turnEndEvent(textOf(payload.last_assistant_message), waiting)];
};

const readNotification: HookReader = ({ notification_type: type, message }) => {
  if (type === 'permission_prompt') return [dialogEvent(textOf(message))];
  return type === 'idle_prompt' ? [turnEndEvent(undefined)] : [];
};

export const hooks: HookProfile = {
  readers: {
    SessionStart: readSessionStart,
    UserPromptSubmit: readPrompt,
    PreToolUse: readCall,
    PostToolUse: (payload, call) => [resultEvent(payload.tool_use_id, call, claudeToolOutcome(payload.tool_response))],
    PostToolUseFailure: readFailure,
    PostToolBatch: readBatch,
    PermissionRequest: readPermissionRequest,
    Notification: readNotification,
    Stop: readStop,
    StopFailure: (payload) => [
      apiErrorEvent(textOf(payload.last_assistant_message) || textOf(payload.error_details), payload.error),
    ],
    SubagentStart: () => [{ kind: 'prompt', text: '' }],
    SubagentStop: (payload) => (payload.agent_id ? [turnEndEvent(undefined)] : []),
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
