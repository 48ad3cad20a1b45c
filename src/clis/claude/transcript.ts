import type { AgentEvent } from '../../domain/observation.ts';
import {
  apiErrorEvent,
  callEvent,
  idOf,
  promptEvent,
  questionEvent,
  resultEvent,
  sayEvents,
  turnEndEvent,
} from '../../reading/events/build.ts';
import { type Fields, fieldsOf, itemsOf, numberOf, stringOf, textOf } from '../../reading/events/json.ts';
import { RecentMap } from '../../reading/events/recent-map.ts';
import { type ToolCall, toolCall } from '../../reading/events/tools.ts';
import type { TranscriptFormat } from '../cli.ts';
import { findSession } from './sessions.ts';
import { claudeOutcome, tools } from './tools.ts';

/** Requests for a title, a summary or a suggestion come from other sources, and are not the turn's. */
const TURN_REQUEST = /^(?:repl_main_thread|sdk|agent:)/;
const LOCAL_COMMAND = /^<(?:command-name|command-message|local-command|bash-)/;
/** It is written at the top of the new session's file. */
const CLEAR = '<command-name>/clear</command-name>';

class ClaudeTranscript {
  readonly #calls = new RecentMap<ToolCall>();
  #subagent: string | undefined;
  #used = 0;
  /** The last words of a reply that is not yet known to end its turn. */
  #openWords: string | undefined;

  read(line: Fields): AgentEvent[] {
    // Request lines do not say whose they are.
    if ('isSidechain' in line) this.#subagent = line.isSidechain ? (idOf(line.agentId) ?? 'subagent') : undefined;
    const subagent = this.#subagent;
    return this.#eventsOf(line).map((event) => (subagent ? { ...event, subagent } : event));
  }

  #eventsOf(line: Fields): AgentEvent[] {
    switch (line.type) {
      case 'user':
        return line.isMeta || line.isCompactSummary ? [] : this.#user(line);
      case 'assistant':
        return line.isApiErrorMessage ? [apiError(line)] : this.#assistant(fieldsOf(line.message));
      case 'attachment': {
        const { type, prompt } = fieldsOf(line.attachment);
        return type === 'queued_command' ? [promptEvent(textOf(prompt))] : [];
      }
      case 'api-request':
        return TURN_REQUEST.test(textOf(line.querySource)) ? [{ kind: 'api_request' }] : [];
      case 'system':
        return this.#system(line);
      default:
        return [];
    }
  }

  #user({ message, sessionId }: Fields): AgentEvent[] {
    const { content } = fieldsOf(message);
    this.#openWords = undefined;
    const results = itemsOf(content).filter((block) => block.type === 'tool_result');
    if (results.length > 0) {
      return results.map(({ tool_use_id: id, content, is_error }) =>
        resultEvent(id, this.#calls.get(id), claudeOutcome(content, is_error === true)),
      );
    }
    const text = textOf(content);
    if (text.startsWith('[Request interrupted by user')) return [{ kind: 'interrupted' }];
    if (text.startsWith(CLEAR)) return [{ kind: 'session_start', sessionId: idOf(sessionId), cleared: true }];
    return text === '' || LOCAL_COMMAND.test(text) ? [] : [promptEvent(text)];
  }

  #assistant(message: Fields): AgentEvent[] {
    if (message.model === '<synthetic>') return [];
    const events = this.#tokens(fieldsOf(message.usage));
    const words = stringOf(textOf(message.content));
    if (words) events.push(...sayEvents(words));
    this.#openWords = words;
    for (const block of itemsOf(message.content).filter(({ type }) => type === 'tool_use')) {
      const call = toolCall(tools, block.name, block.input);
      this.#calls.set(block.id, call);
      this.#openWords = undefined;
      const question = questionEvent(block.name, block.input);
      events.push(callEvent(block.id, call), ...(question ? [question] : []));
    }
    if (words && message.stop_reason === 'end_turn') events.push(this.#endTurn(false));
    return events;
  }

  #tokens(usage: Fields): AgentEvent[] {
    const parts = [usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens];
    const used = parts.reduce<number>((sum, part) => sum + (numberOf(part) ?? 0), 0);
    if (!numberOf(used) || used === this.#used) return [];
    this.#used = used;
    return [{ kind: 'tokens', used }];
  }

  #system(line: Fields): AgentEvent[] {
    if (line.subtype === 'compact_boundary') return [{ kind: 'compaction', finished: true }];
    return line.subtype === 'turn_duration' ? [this.#endTurn(Boolean(line.pendingBackgroundAgentCount))] : [];
  }

  #endTurn(waiting: boolean): AgentEvent {
    const words = this.#openWords;
    this.#openWords = undefined;
    return turnEndEvent(words, waiting);
  }
}

function apiError(line: Fields): AgentEvent {
  const seconds = numberOf(fieldsOf(line.quotaLimits).resetsAt);
  const resetAt = seconds && numberOf(seconds * 1000);
  return apiErrorEvent(textOf(fieldsOf(line.message).content), line.apiError ?? line.error, resetAt);
}

export const transcript: TranscriptFormat = {
  recognises: ({ type, message }) => (type === 'user' || type === 'assistant') && 'content' in fieldsOf(message),
  reader: () => new ClaudeTranscript(),
  find: findSession,
};
