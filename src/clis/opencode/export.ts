import type { AgentEvent } from '../../domain/observation.ts';
import {
  apiErrorEvent,
  callEvents,
  idOf,
  promptEvent,
  resultEvents,
  sayEvents,
  turnEndEvent,
} from '../../reading/events/build.ts';
import { type Fields, fieldsOf, itemsOf, numberOf, textOf } from '../../reading/events/json.ts';
import { toolCall } from '../../reading/events/tools.ts';
import { tools } from './tools.ts';

function timed(time: unknown, events: AgentEvent[]): AgentEvent[] {
  return events.map((event) => ({ ...event, at: numberOf(time) }));
}

function readTool({ callID: id, tool, state, messageID }: Fields): AgentEvent[] {
  const { status, input, output, error, metadata, time } = fieldsOf(state);
  const call = toolCall(tools, tool, input, messageID);
  // A command that fails is `completed` too.
  const failed = status === 'error' || Boolean(fieldsOf(metadata).exit) || undefined;
  const results =
    failed || status === 'completed' ? resultEvents(id, call, { output: textOf(output ?? error), failed }) : [];
  return [...timed(fieldsOf(time).start, callEvents(id, call)), ...timed(fieldsOf(time).end, results)];
}

function readMessage(message: Fields): AgentEvent[] {
  const { role, time, finish, error, summary } = fieldsOf(message.info);
  const { created, completed = created } = fieldsOf(time);
  const parts = itemsOf(message.parts);
  const words = textOf(parts.filter(({ type, synthetic }) => type === 'text' && !synthetic));
  if (role === 'user') return timed(created, words ? [promptEvent(words)] : []);
  if (summary) return timed(completed, [{ kind: 'compaction', finished: true }]);
  const calls = parts.filter(({ type }) => type === 'tool').flatMap(readTool);
  const events = [...timed(created, sayEvents(words)), ...calls.sort((a, b) => (a.at ?? 0) - (b.at ?? 0))];
  const { name, data } = fieldsOf(error);
  if (name === 'MessageAbortedError') return [...events, ...timed(completed, [{ kind: 'interrupted' }])];
  if (error) return [...events, ...timed(completed, [apiErrorEvent(textOf(fieldsOf(data).message), name)])];
  return finish && finish !== 'tool-calls' ? [...events, ...timed(completed, [turnEndEvent(words)])] : events;
}

/** What `opencode export` writes. */
export function readExport({ info, messages }: Fields): AgentEvent[] | undefined {
  const { id, projectID, time } = fieldsOf(info);
  if (projectID === undefined || !Array.isArray(messages)) return undefined;
  const start = timed(fieldsOf(time).created, [{ kind: 'session_start', sessionId: idOf(id) }]);
  return [...start, ...itemsOf(messages).flatMap(readMessage)];
}
