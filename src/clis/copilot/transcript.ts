import type { AgentEvent } from '../../domain/observation.ts';
import {
  apiErrorEvent,
  callEvents,
  dialogEvent,
  idOf,
  resultEvents,
  sayEvents,
  turnEndEvent,
} from '../../reading/events/build.ts';
import { type Fields, fieldsOf, itemsOf, textOf, timeOf } from '../../reading/events/json.ts';
import { RecentMap } from '../../reading/events/recent-map.ts';
import { type ToolCall, toolCall } from '../../reading/events/tools.ts';
import type { TranscriptFormat } from '../cli.ts';
import { findSession } from './sessions.ts';
import { copilotPrompt, copilotResult, tools } from './tools.ts';

class CopilotTranscript {
  readonly #calls = new RecentMap<ToolCall>();
  /** The words of a reply that called no tool, by subagent. `assistant.turn_end` follows every reply. */
  readonly #lastWords = new RecentMap<string | undefined>();
  #replyId: unknown;
  #wasRefused = false;
  #latest = 0;
  #rewoundAt = -1;

  read(line: Fields): AgentEvent[] {
    const at = timeOf(line.timestamp) ?? this.#latest;
    // Escape before any reply takes the prompt back. The file is then written again without it, and says no more.
    if (line.type === 'session.start' && at < this.#latest) {
      this.#rewoundAt = this.#latest;
      return [{ kind: 'interrupted', at: this.#latest }];
    }
    if (at <= this.#rewoundAt) return [];
    this.#latest = Math.max(at, this.#latest);
    const subagent = idOf(line.agentId);
    const events = this.#read(line.type, fieldsOf(line.data), subagent);
    return subagent ? events.map((event) => ({ ...event, subagent })) : events;
  }

  #read(type: unknown, data: Fields, subagent: string | undefined): AgentEvent[] {
    const { toolCallId: id } = data;
    switch (type) {
      case 'session.start':
      case 'session.resume':
        return [{ kind: 'session_start', sessionId: idOf(data.sessionId), resumed: type === 'session.resume' }];
      case 'user.message':
      case 'system.notification':
        this.#wasRefused = false;
        return copilotPrompt(textOf(data.content));
      case 'assistant.message':
        this.#replyId = data.messageId;
        this.#lastWords.set(subagent, itemsOf(data.toolRequests).length > 0 ? undefined : textOf(data.content));
        return sayEvents(textOf(data.content));
      case 'assistant.turn_end': {
        const words = this.#lastWords.get(subagent);
        this.#lastWords.set(subagent, undefined);
        return words === undefined ? [] : [turnEndEvent(words)];
      }
      case 'session.task_complete':
        return [turnEndEvent(textOf(data.summary))];
      case 'tool.execution_start': {
        const call = toolCall(tools, data.toolName, data.arguments, this.#replyId);
        this.#calls.set(id, call);
        return callEvents(id, call);
      }
      case 'tool.execution_complete': {
        const { message, code } = fieldsOf(data.error);
        if (code === 'rejected' || code === 'denied') return resultEvents(id, undefined, { output: '', skipped: true });
        return copilotResult(id, this.#calls.get(id), textOf(fieldsOf(data.result).content ?? message), !data.success);
      }
      case 'permission.requested': {
        const { toolCallId, intention } = fieldsOf(data.permissionRequest);
        return [dialogEvent(this.#calls.get(toolCallId)?.action ?? textOf(intention))];
      }
      case 'permission.completed':
        this.#wasRefused = !textOf(fieldsOf(data.result).kind).startsWith('approved');
        return [{ kind: 'status', state: 'busy' }];
      case 'abort':
        return [{ kind: 'interrupted', refused: this.#wasRefused || undefined }];
      case 'session.error':
        return [apiErrorEvent(textOf(data.message), data.errorType)];
      case 'session.compaction_complete':
        return data.success ? [{ kind: 'compaction', finished: true, manual: data.trigger === 'manual' }] : [];
      default:
        return [];
    }
  }
}

export const transcript: TranscriptFormat = {
  recognises: ({ type, data }) =>
    fieldsOf(data).producer === 'copilot-agent' || (type === 'assistant.message' && 'toolRequests' in fieldsOf(data)),
  reader: () => new CopilotTranscript(),
  find: findSession,
};
