import type { AgentEvent } from '../../domain/observation.ts';
import { callEvents, idOf, promptEvent, sayEvents } from '../../reading/events/build.ts';
import { type Fields, fieldsOf, textOf } from '../../reading/events/json.ts';
import { RecentMap } from '../../reading/events/recent-map.ts';
import type { TranscriptFormat } from '../cli.ts';
import { timed } from './export.ts';
import { callOf, endingOf, resultOf, wordsIn } from './messages.ts';
import { findSession, STORE } from './sessions.ts';

/** The log has a message or a part again each time it changes, so each change is reported on first sight only. */
class OpencodeLog {
  readonly #seen = new RecentMap<true>();
  readonly #messages = new RecentMap<Fields>();
  /** Those of the reply under way, by id. */
  readonly #parts = new Map<unknown, Fields>();

  read(line: Fields): AgentEvent[] {
    const events = this.#read(textOf(line.type), fieldsOf(line.info), line);
    if (!line.parentID) return events;
    const subagent = idOf(line.sessionID);
    return events.flatMap((event) => (event.kind === 'session_start' ? [] : { ...event, subagent }));
  }

  #read(type: string, info: Fields, line: Fields): AgentEvent[] {
    const { created, completed } = fieldsOf(info.time);
    if (type.startsWith('session.created.'))
      return timed(created, [{ kind: 'session_start', sessionId: idOf(info.id) }]);
    if (type.startsWith('message.part.updated.')) return timed(line.time, this.#part(fieldsOf(line.part)));
    if (!type.startsWith('message.updated.')) return [];
    this.#messages.set(info.id, { role: info.role, summary: info.summary });
    if (!completed || !this.#isNew('end', info.id)) return [];
    const parts = [...this.#parts.values()].filter(({ messageID }) => messageID === info.id);
    this.#parts.clear();
    return timed(completed, endingOf({ info, parts }));
  }

  #part(part: Fields): AgentEvent[] {
    const { role, summary } = this.#messages.get(part.messageID) ?? {};
    const words = wordsIn([part]);
    if (role === 'user') return words && this.#isNew('prompt', part.messageID) ? [promptEvent(words)] : [];
    const { status, time } = fieldsOf(part.state);
    // An old call is written again when its output is pruned from the conversation.
    if (summary || fieldsOf(time).compacted) return [];
    this.#parts.set(part.id, part);
    if (part.type !== 'tool') return fieldsOf(part.time).end && this.#isNew('say', part.id) ? sayEvents(words) : [];
    if (status === 'pending') return [];
    const call = this.#isNew('call', part.id) ? callEvents(part.callID, callOf(part)) : [];
    return status !== 'running' && this.#isNew('result', part.id) ? [...call, ...resultOf(part)] : call;
  }

  #isNew(change: string, id: unknown): boolean {
    const key = `${change} ${idOf(id)}`;
    const seen = this.#seen.get(key);
    this.#seen.set(key, true);
    return !seen;
  }
}

export const transcript: TranscriptFormat = {
  recognises: (line) => /^message\.(?:part\.)?updated\.\d/.test(textOf(line.type)),
  reader: () => new OpencodeLog(),
  find: findSession,
  store: STORE,
};
