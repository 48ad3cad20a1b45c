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
import { type Fields, fieldsOf, itemsOf, numberOf, textOf, timeOf } from '../../reading/events/json.ts';
import { RecentMap } from '../../reading/events/recent-map.ts';
import { toolCall } from '../../reading/events/tools.ts';
import type { TranscriptFormat } from '../cli.ts';
import { findSession } from './sessions.ts';
import { geminiOutcome, tools } from './tools.ts';

/** What the CLI itself tells its model in the user's name, such as that it has noticed a loop. */
const OWN_PROMPT = /^(?:<(?:session|hook)_context>|System: )/;
const FINISHED = new Set<unknown>(['success', 'error', 'cancelled']);

/** Gemini CLI writes a message again each time it changes, so each part of one is reported on first sight only. */
class GeminiTranscript {
  readonly #seen = new RecentMap<true>();

  read(line: Fields): AgentEvent[] {
    if ('projectHash' in line) {
      return [{ kind: 'session_start', sessionId: idOf(line.sessionId), at: timeOf(line.startTime) }];
    }
    if (line.type === 'gemini') return this.#reply(line);
    const text = textOf(line.content);
    if (text === '' || !this.#isNew('text', line.id)) return [];
    if (line.type === 'user') return OWN_PROMPT.test(text) ? [] : [promptEvent(text)];
    if (line.type === 'error' && text.includes('API Error')) return [apiErrorEvent(text)];
    return line.type === 'info' && text.startsWith('Request cancelled') ? [{ kind: 'interrupted' }] : [];
  }

  #reply(line: Fields): AgentEvent[] {
    const events: AgentEvent[] = [];
    const used = numberOf(fieldsOf(line.tokens).total);
    if (used && this.#isNew('tokens', line.id)) events.push({ kind: 'tokens', used });
    const calls = itemsOf(line.toolCalls);
    // The CLI fills a gap in the conversation with a reply that no model wrote.
    const text = line.model ? textOf(line.content).trim() : '';
    if (text && this.#isNew('text', line.id)) {
      events.push(...sayEvents(text));
      // No line marks a turn's end. If calls follow, they bear this message's time, and the fold drops this end.
      if (calls.length === 0) events.push(turnEndEvent(text));
    }
    return [...events, ...calls.flatMap((call) => this.#call(call, line.id))];
  }

  #call({ id, name, args, status, result, timestamp }: Fields, batch: unknown): AgentEvent[] {
    const call = toolCall(tools, name, args, batch);
    const events = this.#isNew('call', id) ? callEvents(id, call) : [];
    if (!FINISHED.has(status) || !this.#isNew('result', id)) return events;
    const { output, error } = fieldsOf(fieldsOf(itemsOf(result)[0]?.functionResponse).response);
    const outcome = geminiOutcome(output, error ?? (status === 'error' ? 'Error' : undefined));
    const results = resultEvents(id, call, { ...outcome, skipped: status === 'cancelled' });
    return [...events, ...results.map((event) => ({ ...event, at: timeOf(timestamp) }))];
  }

  #isNew(part: string, id: unknown): boolean {
    const key = `${part} ${idOf(id)}`;
    const seen = this.#seen.get(key);
    this.#seen.set(key, true);
    return !seen;
  }
}

/** Older versions keep a chat as one document: the header, with its messages inside. */
export function readChat(chat: Fields): AgentEvent[] | undefined {
  if (!('projectHash' in chat) || !Array.isArray(chat.messages)) return undefined;
  const reader = new GeminiTranscript();
  return [chat, ...itemsOf(chat.messages)].flatMap((line) =>
    reader.read(line).map((event) => ({ ...event, at: event.at ?? timeOf(line.timestamp) })),
  );
}

export const transcript: TranscriptFormat = {
  recognises: (line) => line.type === 'gemini' || ('projectHash' in line && 'sessionId' in line),
  reader: () => new GeminiTranscript(),
  find: findSession,
};
