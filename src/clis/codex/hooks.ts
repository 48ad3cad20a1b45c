import { resultEvents, turnEndEvent } from '../../reading/events/build.ts';
import {
  COMPACTION_READERS,
  commandHandler,
  readCall,
  readPermissionRequest,
  readPrompt,
  readSessionEnd,
  readSessionStart,
} from '../../reading/events/hook-readers.ts';
import { isFields, stableJson, textOf } from '../../reading/events/json.ts';
import type { HookProfile, HookReader } from '../cli.ts';
import { codexOutcome } from './tools.ts';

const readResult: HookReader = (payload, call) => {
  const response = payload.tool_response;
  const content = isFields(response) ? textOf(response.content) || stableJson(response) : response;
  return resultEvents(payload.tool_use_id, call, codexOutcome(content));
};

export const hooks: HookProfile = {
  readers: {
    SessionStart: readSessionStart,
    UserPromptSubmit: readPrompt,
    PreToolUse: readCall,
    PostToolUse: readResult,
    PermissionRequest: readPermissionRequest,
    Stop: (payload) => [turnEndEvent(textOf(payload.last_assistant_message))],
    Interrupt: () => [{ kind: 'interrupted' }],
    SubagentStop: (payload) => (payload.agent_id ? [turnEndEvent()] : []),
    ...COMPACTION_READERS,
    SessionEnd: readSessionEnd,
  },
  contextOn: ['UserPromptSubmit', 'PostToolUse'],
  stop: 'Stop',
  recognises: (payload) => 'turn_id' in payload,
  install: {
    file: 'hooks.json',
    events: [
      'SessionStart',
      'UserPromptSubmit',
      'PreToolUse',
      'PostToolUse',
      'PermissionRequest',
      'Stop',
      'Interrupt',
      'SubagentStop',
      'PostCompact',
      'SessionEnd',
    ],
    handler: commandHandler,
    afterwards: 'Start Codex once by hand and trust the hooks: until then it stops at "Hooks need review".',
  },
};
