import type { AgentEvent } from '../../domain/observation.ts';
import { callEvents, idOf, promptEvent, sayEvents } from '../../reading/events/build.ts';
import { type Fields, fieldsOf, itemsOf, numberOf } from '../../reading/events/json.ts';
import { callOf, endingOf, resultOf, wordsIn } from './messages.ts';

export function timed(time: unknown, events: AgentEvent[]): AgentEvent[] {
  return events.map((event) => ({ ...event, at: numberOf(time) }));
}

function readTool(part: Fields): AgentEvent[] {
  const { start, end } = fieldsOf(fieldsOf(part.state).time);
  return [...timed(start, callEvents(part.callID, callOf(part))), ...timed(end, resultOf(part))];
}

function readMessage(message: Fields): AgentEvent[] {
  const { role, time, summary } = fieldsOf(message.info);
  const { created, completed = created } = fieldsOf(time);
  const words = wordsIn(message.parts);
  if (role === 'user') return timed(created, words ? [promptEvent(words)] : []);
  const calls = itemsOf(message.parts)
    .filter(({ type }) => type === 'tool')
    .flatMap(readTool)
    .sort((a, b) => (a.at ?? 0) - (b.at ?? 0));
  return [...timed(created, summary ? [] : sayEvents(words)), ...calls, ...timed(completed, endingOf(message))];
}

/** What `opencode export` writes. */
export function readExport({ info, messages }: Fields): AgentEvent[] | undefined {
  const { id, projectID, time } = fieldsOf(info);
  if (projectID === undefined || !Array.isArray(messages)) return undefined;
  const start = timed(fieldsOf(time).created, [{ kind: 'session_start', sessionId: idOf(id) }]);
  return [...start, ...itemsOf(messages).flatMap(readMessage)];
}
