import { parseJson } from '../../domain/json.ts';
import type { AgentEvent } from '../../domain/observation.ts';
import {
  apiErrorEvent,
  callEvent,
  dialogEvent,
  idOf,
  promptEvent,
  resultEvent,
  sayEvents,
  turnEndEvent,
} from '../../reading/events/build.ts';
import { type Fields, fieldsOf, isFields, numberOf, stringOf, textOf } from '../../reading/events/json.ts';
import { RecentMap } from '../../reading/events/recent-map.ts';
import { commandOf, type ToolCall, toolCall } from '../../reading/events/tools.ts';
import type { TranscriptFormat } from '../cli.ts';
import { findSession } from './sessions.ts';
import { codexOutcome, tools } from './tools.ts';

const LEAVES_SANDBOX = /[{,\s]"?sandbox_permissions"?: ?"require_escalated"/;

interface Pending {
  id: unknown;
  call: ToolCall;
  /** A finished item has given its result, more fully than the raw output will. */
  reported: boolean;
}

/** The double-quoted string that starts at `start`. */
function literalAt(script: string, start: number): string | undefined {
  let end = start + 1;
  while (end < script.length && script[end] !== '"') end += script[end] === '\\' ? 2 : 1;
  return stringOf(parseJson(script.slice(start, end + 1)));
}

/** With its default model, Codex calls its tools from a line of JavaScript. This is the script's first call. */
function scriptCall(script: string): ToolCall {
  const found = /tools\.(?:(apply_patch)\(|exec_command\(\{\s{0,20}"?cmd"?:)\s{0,20}"/.exec(script);
  const command = found && literalAt(script, found.index + found[0].length - 1);
  return command ? toolCall(tools, found[1] ?? 'exec_command', { command }) : toolCall(tools, 'exec', script);
}

function callOf({ type, name, input, arguments: json }: Fields): ToolCall {
  if (type === 'function_call') return toolCall(tools, name, parseJson(textOf(json)));
  return name === 'exec' ? scriptCall(textOf(input)) : toolCall(tools, name, input);
}

function turnComplete(payload: Fields): AgentEvent {
  const { message, codex_error_info: info } = fieldsOf(payload.error);
  if (!payload.error) return turnEndEvent(payload.last_agent_message);
  return apiErrorEvent(textOf(message), stringOf(info) ?? Object.keys(fieldsOf(info))[0]);
}

class CodexTranscript {
  readonly #pending = new RecentMap<Pending>();
  #latest: Pending | undefined;
  #userApproves = false;

  read(line: Fields): AgentEvent[] {
    const payload = fieldsOf(line.payload);
    switch (line.type) {
      case 'session_meta':
        return [{ kind: 'session_start', sessionId: idOf(payload.id) }];
      case 'turn_context':
        this.#userApproves = payload.approval_policy !== 'never' && (payload.approvals_reviewer ?? 'user') === 'user';
        return [];
      case 'compacted':
        return [{ kind: 'compaction', finished: true }];
      case 'response_item':
        return this.#response(payload);
      case 'event_msg':
        return this.#message(payload);
      default:
        return [];
    }
  }

  #response(payload: Fields): AgentEvent[] {
    const { type, call_id: id } = payload;
    if (type === 'custom_tool_call' || type === 'function_call') {
      this.#latest = { id, call: callOf(payload), reported: false };
      this.#pending.set(id, this.#latest);
      const { call } = this.#latest;
      const asks = this.#userApproves && LEAVES_SANDBOX.test(textOf(payload.input ?? payload.arguments));
      return [callEvent(id, call), ...(asks ? [dialogEvent(call.action)] : [])];
    }
    if (type !== 'custom_tool_call_output' && type !== 'function_call_output') return [];
    const pending = this.#pending.get(id);
    if (!pending || pending.reported) return [];
    pending.reported = true;
    return [resultEvent(id, pending.call, codexOutcome(payload.output))];
  }

  #message(payload: Fields): AgentEvent[] {
    switch (payload.type) {
      case 'item_completed':
        return this.#item(fieldsOf(payload.item));
      case 'user_message':
        return [promptEvent(textOf(payload.message))];
      case 'agent_message':
        return sayEvents(textOf(payload.message));
      case 'token_count': {
        const info = fieldsOf(payload.info);
        const used = numberOf(fieldsOf(info.last_token_usage).total_tokens);
        return used ? [{ kind: 'tokens', used, window: numberOf(info.model_context_window) }] : [];
      }
      case 'task_complete':
        return [turnComplete(payload)];
      case 'turn_aborted':
        return [{ kind: 'interrupted' }];
      default:
        return [];
    }
  }

  #item(item: Fields): AgentEvent[] {
    if (item.type === 'UserMessage') return [promptEvent(textOf(item.content))];
    if (item.type === 'AgentMessage') return sayEvents(textOf(item.content));
    if (item.type === 'CommandExecution') {
      const call = toolCall(tools, 'exec_command', { command: commandOf(item.command) });
      const failed = Boolean(item.exit_code) || item.status === 'failed' || undefined;
      return [resultEvent(this.#claim(item), call, { output: textOf(item.aggregated_output), failed })];
    }
    if (item.type !== 'FileChange') return [];
    const files = Object.keys(fieldsOf(item.changes));
    const asked =
      this.#latest?.reported === false && this.#latest.call.files.length > 0 ? this.#latest.call : undefined;
    const call = asked ?? { action: `apply_patch ${files.join(' ')}`, files };
    const output = `${textOf(item.stdout)}\n${textOf(item.stderr)}`;
    return [resultEvent(this.#claim(item), call, { output, failed: item.status === 'failed' || undefined })];
  }

  /** An item's id is not its call's. The first item to finish after a call answers it. */
  #claim(item: Fields): unknown {
    const pending = this.#pending.get(item.id) ?? this.#latest;
    if (!pending || pending.reported) return item.id;
    pending.reported = true;
    return pending.id;
  }
}

export const transcript: TranscriptFormat = {
  recognises: ({ type, payload }) =>
    isFields(payload) && /^(?:session_meta|response_item|event_msg)$/.test(textOf(type)),
  reader: () => new CodexTranscript(),
  find: findSession,
};
