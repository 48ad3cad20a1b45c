import { dialogEvent, resultEvents, turnEndEvent } from '../../reading/events/build.ts';
import { readCall, readPrompt, readSessionEnd, readSessionStart } from '../../reading/events/hook-readers.ts';
import { fieldsOf, textOf } from '../../reading/events/json.ts';
import type { HookProfile, HookReader } from '../cli.ts';
import { geminiOutcome } from './tools.ts';

const readResult: HookReader = (payload, call) => {
  const { llmContent, error } = fieldsOf(payload.tool_response);
  return resultEvents(undefined, call, geminiOutcome(llmContent, error));
};

const readNotification: HookReader = ({ notification_type: type, message, details }) => {
  if (type !== 'ToolPermission') return [];
  const { command, filePath, type: kind } = fieldsOf(details);
  return [dialogEvent(textOf(command ?? filePath) || textOf(message), kind === 'ask_user')];
};

/** `prompt_response` is all of the turn's replies, each ending in a space and a line break. */
const readTurnEnd: HookReader = ({ prompt_response }) => {
  const replies = textOf(prompt_response).split(' \n');
  return [turnEndEvent(replies.findLast((reply) => reply.trim() !== '') ?? '')];
};

/** `PreCompress` is left out: it fires before every request, whether or not anything is compressed. */
export const hooks: HookProfile = {
  readers: {
    SessionStart: readSessionStart,
    BeforeAgent: readPrompt,
    BeforeTool: readCall,
    AfterTool: readResult,
    Notification: readNotification,
    AfterAgent: readTurnEnd,
    SessionEnd: readSessionEnd,
  },
  contextOn: ['BeforeAgent', 'AfterTool'],
  stop: 'AfterAgent',
  recognises: (payload) => /^(?:Before|After)/.test(textOf(payload.hook_event_name)),
  install: {
    file: 'settings.json',
    events: ['SessionStart', 'BeforeAgent', 'BeforeTool', 'AfterTool', 'Notification', 'AfterAgent', 'SessionEnd'],
    // It counts milliseconds, and draws a hook's command on screen unless it has a name.
    handler: (_event, command, seconds) => ({
      name: 'progress-tracker',
      type: 'command',
      command,
      timeout: seconds * 1000,
    }),
    afterwards: 'Restart any Gemini CLI session that is already running.',
  },
};
