import { dialogEvent, turnEndEvent } from '../../reading/events/build.ts';
import { readCall, readSessionStart } from '../../reading/events/hook-readers.ts';
import { type Fields, fieldsOf, textOf } from '../../reading/events/json.ts';
import type { HookProfile } from '../cli.ts';
import { copilotPrompt, copilotResult } from './tools.ts';

/** Hooks that are named as Claude Code's also give its names to the tools. The transcript has the real ones. */
const TOOL_NAMES = new Map<unknown, string>(
  Object.entries({
    Bash: 'bash',
    Read: 'view',
    Write: 'create',
    Edit: 'edit',
    Grep: 'grep',
    Glob: 'glob',
    Agent: 'task',
    AskUserQuestion: 'ask_user',
    WebFetch: 'web_fetch',
    WebSearch: 'web_search',
  }),
);

/** A subagent's hooks have its own id for the session's. */
function normalise(payload: Fields): Fields {
  const { parent_agent_id, session_id, sessionId, tool_name, tool_input } = payload;
  const isPatch = textOf(tool_input).startsWith('*** Begin Patch');
  const tool = isPatch ? 'apply_patch' : (TOOL_NAMES.get(tool_name) ?? tool_name);
  return { ...payload, session_id: parent_agent_id ?? session_id ?? sessionId, tool_name: tool };
}

/**
 * `PermissionRequest` is left out: it fires for calls that need no dialog, and none is drawn until it has ended. So is
 * `ErrorOccurred`, which does not tell an error that ends the turn from one that is retried.
 */
export const hooks: HookProfile = {
  normalise,
  readers: {
    SessionStart: readSessionStart,
    UserPromptSubmit: ({ prompt }) => copilotPrompt(textOf(prompt)),
    PreToolUse: readCall,
    PostToolUse: ({ tool_result }, call) =>
      copilotResult(undefined, call, textOf(fieldsOf(tool_result).text_result_for_llm), false),
    PostToolUseFailure: ({ error }, call) => copilotResult(undefined, call, textOf(error), true),
    Notification: ({ notification_type: type, message }) =>
      type === 'permission_prompt' ? [dialogEvent(textOf(message))] : [],
    Stop: () => [turnEndEvent()],
    // It says `user_exit` at `/clear` too.
    SessionEnd: ({ reason }) => [{ kind: 'session_end', onPurpose: reason === 'user_exit' }],
  },
  contextOn: ['PostToolUse'],
  contextAtTop: true,
  stop: 'Stop',
  recognises: (payload) => 'tool_result' in payload || 'initial_prompt' in payload,
  install: {
    file: 'hooks/progress-tracker.json',
    events: [
      'SessionStart',
      'UserPromptSubmit',
      'PreToolUse',
      'PostToolUse',
      'PostToolUseFailure',
      'Notification',
      'Stop',
      'SessionEnd',
    ],
    // The script keeps its own time. A hook that Copilot CLI had to end might count against the call.
    handler: (_event, command) => ({ type: 'command', command }),
    afterwards: 'Restart any Copilot CLI session that is already running.',
  },
};
