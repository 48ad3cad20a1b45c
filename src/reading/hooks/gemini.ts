import { dialogEvent, resultEvent, turnEndEvent } from '../events/build.ts';
import { fieldsOf, textOf } from '../events/json.ts';
import { geminiOutcome } from '../events/outcomes.ts';
import {
  callOf,
  type HookProfile,
  type HookReader,
  readCall,
  readPrompt,
  readSessionEnd,
  readSessionStart,
} from './common.ts';

const readResult: HookReader = (payload) => {
  const { llmContent, error } = fieldsOf(payload.tool_response);
  return [resultEvent(undefined, callOf(payload), geminiOutcome(llmContent, error))];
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
export const GEMINI_HOOKS: HookProfile = {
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
};
