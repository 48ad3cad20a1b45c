import type { AgentEvent } from '../../domain/observation.ts';
import { apiErrorEvent, dialogEvent, resultEvent, turnEndEvent } from '../events/build.ts';
import { type Fields, fieldsOf, itemsOf, numberOf, textOf } from '../events/json.ts';
import { claudeOutcome, claudeToolOutcome } from '../events/outcomes.ts';
import {
  COMPACTION_READERS,
  callOf,
  type HookProfile,
  type HookReader,
  readCall,
  readPermissionRequest,
  readPrompt,
  readSessionEnd,
  readSessionStart,
} from './common.ts';

/** The transcript has the tokens used, and only the hooks have the size of the window. */
function windowEvents(payload: Fields): AgentEvent[] {
  const window = numberOf(fieldsOf(payload.context_window).context_window_size);
  return window ? [{ kind: 'tokens', window }] : [];
}

const readBatch: HookReader = (payload) => [
  ...windowEvents(payload),
  ...itemsOf(payload.tool_calls).map((call) =>
    resultEvent(call.tool_use_id, callOf(call), claudeOutcome(call.tool_response)),
  ),
];

const readFailure: HookReader = (payload) => [
  resultEvent(payload.tool_use_id, callOf(payload), claudeOutcome(payload.error, true)),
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

export const CLAUDE_HOOKS: HookProfile = {
  readers: {
    SessionStart: readSessionStart,
    UserPromptSubmit: readPrompt,
    PreToolUse: readCall,
    PostToolUse: (payload) => [
      resultEvent(payload.tool_use_id, callOf(payload), claudeToolOutcome(payload.tool_response)),
    ],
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
};
