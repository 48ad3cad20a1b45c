import { resultEvent, turnEndEvent } from '../events/build.ts';
import { isFields, stableJson, textOf } from '../events/json.ts';
import { codexOutcome } from '../events/outcomes.ts';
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

const readResult: HookReader = (payload) => {
  const response = payload.tool_response;
  const content = isFields(response) ? textOf(response.content) || stableJson(response) : response;
  return [resultEvent(payload.tool_use_id, callOf(payload), codexOutcome(content))];
};

export const CODEX_HOOKS: HookProfile = {
  readers: {
    SessionStart: readSessionStart,
    UserPromptSubmit: readPrompt,
    PreToolUse: readCall,
    PostToolUse: readResult,
    PermissionRequest: readPermissionRequest,
    Stop: (payload) => [turnEndEvent(textOf(payload.last_assistant_message))],
    Interrupt: () => [{ kind: 'interrupted' }],
    SubagentStop: (payload) => (payload.agent_id ? [turnEndEvent(undefined)] : []),
    ...COMPACTION_READERS,
    SessionEnd: readSessionEnd,
  },
  contextOn: ['UserPromptSubmit', 'PostToolUse'],
  stop: 'Stop',
};
