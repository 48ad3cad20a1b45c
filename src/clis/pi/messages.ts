import type { AgentEvent } from '../../domain/observation.ts';
import {
  apiErrorEvent,
  callEvents,
  promptEvent,
  resultEvents,
  sayEvents,
  turnEndEvent,
} from '../../reading/events/build.ts';
import { type Fields, itemsOf, textOf } from '../../reading/events/json.ts';
import { type ToolCall, toolCall } from '../../reading/events/tools.ts';
import { tools } from './tools.ts';

/** The calls that a reply makes, with their ids. */
export function callsIn({ content }: Fields): [unknown, ToolCall][] {
  const blocks = itemsOf(content).filter(({ type }) => type === 'toolCall');
  return blocks.map(({ id, name, arguments: input }) => [id, toolCall(tools, name, input, blocks[0]?.id)]);
}

/** A message of the transcript's or the extension's. `call` is the one that it answers, if it is a result. */
export function readMessage(message: Fields, call: ToolCall | undefined): AgentEvent[] {
  const { role, stopReason, toolCallId, isError, errorMessage } = message;
  const text = textOf(message.content);
  if (role === 'user') return [promptEvent(text)];
  if (role === 'toolResult')
    return resultEvents(toolCallId, call, { output: text, failed: isError === true || undefined });
  if (role !== 'assistant') return [];
  if (stopReason === 'aborted') return [{ kind: 'interrupted' }];
  if (stopReason === 'error') return [apiErrorEvent(textOf(errorMessage))];
  const calls = callsIn(message).flatMap(([id, each]) => callEvents(id, each));
  return [...sayEvents(text), ...(calls.length > 0 ? calls : [turnEndEvent(text)])];
}
