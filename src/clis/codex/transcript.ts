import { parseJson } from '../../domain/json.ts';
import type { AgentEvent } from '../../domain/observation.ts';
import {
  apiErrorEvent,
  callEvents,
  dialogEvent,
  idOf,
  promptEvent,
  resultEvents,
  sayEvents,
  turnEndEvent,
} from '../../reading/events/build.ts';
import { type Fields, fieldsOf, isFields, numberOf, stableJson, stringOf, textOf } from '../../reading/events/json.ts';
import { RecentMap } from '../../reading/events/recent-map.ts';
import { type ToolCall, toolCall } from '../../reading/events/tools.ts';
import type { TranscriptFormat } from '../cli.ts';
import { findSession } from './sessions.ts';
import { codexOutcome, tools } from './tools.ts';

const LEAVES_SANDBOX = /[{,\s]"?sandbox_permissions"?: ?"require_escalated"/;

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const SCRIPT_CALL = new RegExp(String.raw`^tools\.(\w+)\(((?:${STRING}|[^")])*)\)`);
const BARE_KEY = new RegExp(String.raw`${STRING}|\b(\w+)(?=:)`, 'g');
const MAX_PARTIAL_OUTPUT = 16_000;

interface Pending {
  id: unknown;
  call: ToolCall;
  /** For a poll of a running command: what the command has printed so far. */
  printed?: string;
  /** A finished item has given its result, more fully than the raw output will. */
  reported?: boolean;
}

/** A call's tool and input. With its default model, Codex calls its tools from a line of JavaScript: this takes the first. */
function requestOf({ type, name, input, arguments: json }: Fields): [unknown, unknown] {
  if (type === 'function_call') return [name, parseJson(textOf(json))];
  const script = name === 'exec' ? textOf(input) : '';
  const [, tool, literal = ''] = SCRIPT_CALL.exec(script.slice(script.indexOf('tools.'))) ?? [];
  const parsed = parseJson(literal.replace(BARE_KEY, (token, key) => (key ? `"${key}"` : token)));
  // A script can wait for its command, so its `exec_command` need not be quick.
  return parsed ? [tool === 'exec_command' ? 'shell' : tool, parsed] : [name, input];
}

class CodexTranscript {
  readonly #pending = new RecentMap<Pending>();
  /** Commands that have outlived their calls, by the id that polls name. */
  readonly #running = new RecentMap<Pick<Pending, 'call' | 'printed'>>();
  #latest: Pending | undefined;
  /** The first call since the last result. */
  #batch: unknown;
  #forked = false;
  #userApproves = false;
  /** Set once a turn has a prompt or a call. A compaction without one is the user's `/compact`. */
  #turn: { words?: string; plan?: string } | undefined;

  read(line: Fields): AgentEvent[] {
    const payload = fieldsOf(line.payload);
    switch (line.type) {
      case 'session_meta':
        // A forked session's file repeats its parent's header after its own.
        if (this.#forked) return [];
        this.#forked = Boolean(payload.forked_from_id);
        return [
          { kind: 'session_start', sessionId: idOf(payload.id), headless: payload.source === 'exec' || undefined },
        ];
      case 'turn_context':
        this.#userApproves = payload.approval_policy !== 'never' && (payload.approvals_reviewer ?? 'user') === 'user';
        return [];
      case 'compacted':
        return [{ kind: 'compaction', finished: true, manual: !this.#turn }];
      case 'response_item':
        if (payload.type === 'custom_tool_call' || payload.type === 'function_call') return this.#call(payload);
        return /_call_output$/.test(textOf(payload.type)) ? this.#output(payload) : [];
      case 'event_msg':
        return this.#message(payload.type === 'item_completed' ? fieldsOf(payload.item) : payload);
      default:
        return [];
    }
  }

  #call(payload: Fields): AgentEvent[] {
    const { call_id: id } = payload;
    const [name, input] = requestOf(payload);
    const { session_id, cell_id, chars } = fieldsOf(input);
    this.#turn = {};
    this.#batch ??= id;
    const call = toolCall(tools, name, input, this.#batch);
    const polls = (name === 'write_stdin' && !chars) || name === 'wait';
    if (polls) call.kind = 'wait';
    // The poll that finds a command finished gives that command's result.
    const polled = polls ? this.#running.get(stableJson(session_id ?? cell_id).replaceAll('"', '')) : undefined;
    this.#latest = { id, call: { ...(polled?.call ?? call), batch: call.batch }, printed: polled?.printed };
    this.#pending.set(id, this.#latest);
    const asks = this.#userApproves && LEAVES_SANDBOX.test(textOf(payload.input ?? payload.arguments));
    return [...callEvents(id, call), ...(asks ? [dialogEvent(call.action)] : [])];
  }

  #output({ call_id: id, output }: Fields): AgentEvent[] {
    this.#batch = undefined;
    const pending = this.#pending.get(id);
    if (!pending || pending.reported) return [];
    pending.reported = true;
    const outcome = codexOutcome(output);
    const printed = `${pending.printed?.slice(-MAX_PARTIAL_OUTPUT) ?? ''}\n${outcome.output}`.trim();
    if (outcome.running) this.#running.set(outcome.session, { call: pending.call, printed });
    return resultEvents(id, pending.call, outcome.running ? outcome : { ...outcome, output: printed });
  }

  /** Older versions write an event, and newer ones a finished item. */
  #message(item: Fields): AgentEvent[] {
    const text = textOf(item.message ?? item.content ?? item.text);
    switch (item.type) {
      case 'user_message':
      case 'UserMessage':
        this.#turn = {};
        return [promptEvent(text)];
      case 'agent_message':
      case 'AgentMessage':
        this.#turn = { ...this.#turn, words: text };
        return sayEvents(text, item.phase === 'final_answer');
      case 'Plan':
        this.#turn = { ...this.#turn, plan: text };
        return [];
      case 'CommandExecution':
      case 'FileChange':
        return this.#finished(item);
      case 'token_count': {
        const info = fieldsOf(item.info);
        const used = numberOf(fieldsOf(info.last_token_usage).total_tokens);
        return used ? [{ kind: 'tokens', used, window: numberOf(info.model_context_window) }] : [];
      }
      case 'task_complete':
      case 'turn_aborted':
        return this.#endTurn(item);
      default:
        return [];
    }
  }

  #endTurn({ type, reason = 'interrupted', error, last_agent_message: last }: Fields): AgentEvent[] {
    const { words, plan } = this.#turn ?? {};
    this.#turn = undefined;
    if (type === 'turn_aborted') return [reason === 'interrupted' ? { kind: 'interrupted' } : turnEndEvent()];
    const { message, codex_error_info: info } = fieldsOf(error);
    if (error) return [apiErrorEvent(textOf(message), stringOf(info) ?? Object.keys(fieldsOf(info))[0])];
    // In plan mode the turn has no last message, and Codex asks whether to carry out the plan.
    if (plan) return [turnEndEvent(plan), dialogEvent(`Implement this plan?\n${plan}`, true)];
    return [turnEndEvent(last ?? words)];
  }

  /** An item's id is not its call's. The first item to finish after a call answers it. */
  #finished(item: Fields): AgentEvent[] {
    const candidate = this.#pending.get(item.id) ?? this.#latest;
    const pending = candidate?.reported ? undefined : candidate;
    if (pending) pending.reported = true;
    const { batch } = pending?.call ?? {};
    const files = Object.keys(fieldsOf(item.changes));
    const patch: ToolCall = { action: `apply_patch ${files.join(' ')}`, kind: 'edit', files, batch };
    const asked = pending?.call.kind === 'edit' ? pending.call : patch;
    const call = item.type === 'FileChange' ? asked : toolCall(tools, 'shell', { command: item.command }, batch);
    const output = stringOf(item.aggregated_output) ?? `${textOf(item.stdout)}\n${textOf(item.stderr)}`;
    const failed = Boolean(item.exit_code) || item.status === 'failed' || undefined;
    return resultEvents(pending?.id ?? item.id, call, { output, failed, skipped: item.status === 'declined' });
  }
}

export const transcript: TranscriptFormat = {
  recognises: ({ type, payload }) =>
    isFields(payload) && /^(?:session_meta|response_item|event_msg)$/.test(textOf(type)),
  reader: () => new CodexTranscript(),
  find: findSession,
};
