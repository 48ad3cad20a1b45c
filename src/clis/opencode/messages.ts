// A message is `{info, parts}` in an export, in the store's log and from the plugin.
import type { AgentEvent } from '../../domain/observation.ts';
import { apiErrorEvent, resultEvents, turnEndEvent } from '../../reading/events/build.ts';
import { type Fields, fieldsOf, itemsOf, textOf } from '../../reading/events/json.ts';
import { type ToolCall, toolCall } from '../../reading/events/tools.ts';
import { tools } from './tools.ts';

const DECLINED = /^The user (?:rejected permission|dismissed this question)/;

const errorOf = ({ state }: Fields): string => textOf(fieldsOf(state).error);
/** With feedback, the model is told it and goes on. */
const endsTurn = (part: Fields): boolean => DECLINED.test(errorOf(part)) && !errorOf(part).includes('feedback:');

export function wordsIn(parts: unknown): string {
  return textOf(itemsOf(parts).filter(({ type, synthetic }) => type === 'text' && !synthetic));
}

export function callOf({ tool, state, messageID }: Fields): ToolCall {
  return toolCall(tools, tool, fieldsOf(state).input, messageID);
}

/** None while the call is open. */
export function resultOf(part: Fields): AgentEvent[] {
  const { status, output, error, metadata } = fieldsOf(part.state);
  if (status !== 'completed' && status !== 'error') return [];
  // A command that fails is `completed` too.
  const failed = status === 'error' || Boolean(fieldsOf(metadata).exit) || undefined;
  const skipped = DECLINED.test(errorOf(part));
  return resultEvents(part.callID, callOf(part), { output: textOf(output ?? error), failed, skipped });
}

/** How a finished reply leaves the turn. None if it goes on. */
export function endingOf({ info, parts }: Fields): AgentEvent[] {
  const { finish, error, summary } = fieldsOf(info);
  const { name, data } = fieldsOf(error);
  const { statusCode = '', message } = fieldsOf(data);
  if (name === 'MessageAbortedError') return [{ kind: 'interrupted' }];
  if (error) return [apiErrorEvent(`${statusCode} ${textOf(message)}`.trim(), name)];
  if (summary) return [{ kind: 'compaction', finished: true }];
  if (itemsOf(parts).some(endsTurn)) return [{ kind: 'interrupted', refused: true }];
  // Some providers say `stop` of a reply that calls tools.
  const goesOn = !finish || finish === 'tool-calls' || itemsOf(parts).some(({ type }) => type === 'tool');
  return goesOn ? [] : [turnEndEvent(wordsIn(parts))];
}
