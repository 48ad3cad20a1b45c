import type { AgentEvent } from '../../domain/observation.ts';
import {
  apiErrorEvent,
  backgroundEvents,
  callEvents,
  idOf,
  promptEvent,
  resultEvents,
  sayEvents,
  turnEndEvent,
} from '../../reading/events/build.ts';
import { type Fields, fieldsOf, itemsOf, numberOf, stringOf, textOf } from '../../reading/events/json.ts';
import { RecentMap } from '../../reading/events/recent-map.ts';
import { type ToolCall, toolCall } from '../../reading/events/tools.ts';
import type { TranscriptFormat } from '../cli.ts';
import { findSession } from './sessions.ts';
import { claudeOutcome, claudePrompt, endedBy, tools, WAKE_UP } from './tools.ts';

/** Requests for a title, a summary or a suggestion come from other sources, and are not the turn's. */
const TURN_REQUEST = /^(?:repl_main_thread|sdk|agent:)/;
const LOCAL_OUTPUT = /^<(?:local-command|bash-)/;
/** For these, `apiError` says more. */
const BROAD_ERRORS = new Set<unknown>([undefined, 'unknown', 'invalid_request', 'rate_limit']);

/** One side of a session: the agent's, or a subagent's. */
class ClaudeThread {
  readonly #calls = new RecentMap<ToolCall>();
  #used = 0;
  /** The last words of a reply that is not yet known to end its turn. */
  #openWords: string | undefined;
  #atRest = false;
  /** A line that is a prompt only if the model is given it: `/review` is, and `/theme` is not. */
  #held: AgentEvent[] = [];
  /** The marks that this version has been seen to write. Older ones write no `end_turn`. */
  readonly #marks = new Set<unknown>();

  read(line: Fields): AgentEvent[] {
    switch (line.type) {
      case 'user':
        if (line.isCompactSummary) return [];
        return line.isMeta ? this.#meta(textOf(fieldsOf(line.message).content)) : this.#user(line);
      case 'assistant':
        return line.isApiErrorMessage ? [apiError(line)] : this.#assistant(fieldsOf(line.message));
      case 'attachment': {
        const { type, prompt } = fieldsOf(line.attachment);
        return type === 'queued_command' ? claudePrompt(textOf(prompt)) : [];
      }
      // A notice that is taken in mid-turn may leave no other line.
      case 'queue-operation':
        return endedBy(textOf(line.content));
      case 'api-request':
        this.#marks.add(line.type);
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
    this.#held = [];
    const results = itemsOf(content).filter((block) => block.type === 'tool_result');
    if (results.length > 0) {
      return results.flatMap(({ tool_use_id: id, content, is_error }) =>
        resultEvents(id, this.#calls.get(id), claudeOutcome(content, is_error === true)),
      );
    }
    const text = textOf(content);
    if (text === '' || LOCAL_OUTPUT.test(text)) return [];
    if (text.startsWith('[Request interrupted by user')) {
      return [{ kind: 'interrupted', refused: text.includes('for tool use') || undefined }];
    }
    if (!text.startsWith('<command-')) {
      this.#atRest = false;
      return claudePrompt(text);
    }
    const [name, args] = [/<command-name>([^<]*)/, /<command-args>(.*)<\/command-args>/s].map(
      (tag) => tag.exec(text)?.[1],
    );
    // It is written at the top of the new session's file.
    if (name === '/clear') return [{ kind: 'session_start', sessionId: idOf(sessionId), cleared: true }];
    this.#held = [promptEvent(`${name ?? ''} ${args ?? ''}`)];
    return [];
  }

  /** The CLI speaks in the user's name: a command's expansion, a schedule's prompt, or a hook that refused a stop. */
  #meta(text: string): AgentEvent[] {
    if (LOCAL_OUTPUT.test(text)) return [];
    if (this.#held.length > 0) return this.#release();
    if (!this.#atRest) return [];
    this.#held = [text.startsWith('Stop hook') ? promptEvent('', 'background') : promptEvent(text, 'schedule')];
    return this.#marks.delete('scheduled_task_fire') ? this.#release() : [];
  }

  #release(): AgentEvent[] {
    this.#atRest = false;
    return this.#held.splice(0);
  }

  #assistant({ id, model, usage, content, stop_reason: stop }: Fields): AgentEvent[] {
    if (model === '<synthetic>') return [];
    this.#marks.add(stringOf(stop)?.slice(0, 20));
    const blocks = itemsOf(content).filter(({ type }) => type === 'tool_use');
    const words = textOf(content);
    this.#openWords = blocks.length > 0 ? undefined : stringOf(words);
    // A version that gives a reason even for the words before a call gives one for its last words too.
    if (words && blocks.length === 0 && stop === 'tool_use') this.#marks.add('reasons');
    const has = (mark: string): boolean => this.#marks.has(mark);
    const marked = has('api-request') || has('reasons') || (has('end_turn') && has('stop_hook_summary'));
    const mayBeLast = blocks.length === 0 && (stop ? stop !== 'tool_use' && stop !== 'end_turn' : !marked);
    const events = [...this.#release(), ...this.#tokens(fieldsOf(usage)), ...sayEvents(words, mayBeLast)];
    for (const block of blocks) {
      const call = toolCall(tools, block.name, block.input, id);
      this.#calls.set(block.id, call);
      events.push(...callEvents(block.id, call));
    }
    return words && stop === 'end_turn' ? [...events, this.#endTurn()] : events;
  }

  #tokens(usage: Fields): AgentEvent[] {
    const parts = [usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens];
    const used = parts.reduce<number>((sum, part) => sum + (numberOf(part) ?? 0), 0);
    if (!numberOf(used) || used === this.#used) return [];
    this.#used = used;
    return [{ kind: 'tokens', used }];
  }

  #system(line: Fields): AgentEvent[] {
    switch (line.subtype) {
      case 'compact_boundary':
        return [{ kind: 'compaction', finished: true, manual: fieldsOf(line.compactMetadata).trigger === 'manual' }];
      case 'api_error':
        return this.#marks.has('api-request') ? [] : [{ kind: 'api_request' }];
      case 'scheduled_task_fire':
        this.#marks.add(line.subtype);
        this.#atRest = true;
        return backgroundEvents(WAKE_UP);
      case 'stop_hook_summary':
        this.#marks.add(line.subtype);
        return this.#openWords ? [this.#endTurn()] : [];
      case 'turn_duration':
        return [this.#endTurn(Boolean(line.pendingBackgroundAgentCount || line.pendingWorkflowCount))];
      default:
        return [];
    }
  }

  #endTurn(waiting = false): AgentEvent {
    const words = this.#openWords;
    this.#openWords = undefined;
    this.#atRest = true;
    return { ...turnEndEvent(words), ...(waiting && { waiting }) };
  }
}

function apiError({ message, quotaLimits, error, apiError: detail }: Fields): AgentEvent {
  const seconds = numberOf(fieldsOf(quotaLimits).resetsAt);
  const code = BROAD_ERRORS.has(error) ? (detail ?? error) : error;
  return apiErrorEvent(textOf(fieldsOf(message).content), code, seconds && numberOf(seconds * 1000));
}

/** A session's lines, with those of its subagents among them. */
export class ClaudeTranscript {
  readonly #main = new ClaudeThread();
  readonly #subagents = new RecentMap<ClaudeThread>();
  /** The subagent that each call has started. */
  readonly #started = new RecentMap<string>();
  #sidechain: string | undefined;
  #headlessId: unknown;

  read(line: Fields): AgentEvent[] {
    const progress = fieldsOf(line.data);
    // Older versions copy a subagent's messages into its parent's file.
    if (progress.type === 'agent_progress') {
      return this.#readSubagent(idOf(progress.agentId) ?? 'subagent', fieldsOf(progress.message), line.parentToolUseID);
    }
    // Request lines do not say whose they are.
    if ('isSidechain' in line) this.#sidechain = line.isSidechain ? (idOf(line.agentId) ?? 'subagent') : undefined;
    if (this.#sidechain) return this.#readSubagent(this.#sidechain, line);
    return [...this.#startOfRun(line), ...this.#main.read(line)].flatMap((event) => {
      const subagent = event.kind === 'result' && this.#started.get(event.id);
      return subagent ? [{ ...turnEndEvent(), subagent }, event] : [event];
    });
  }

  #startOfRun({ entrypoint, sessionId }: Fields): AgentEvent[] {
    if (entrypoint !== 'sdk-cli' || sessionId === this.#headlessId) return [];
    this.#headlessId = sessionId;
    return [{ kind: 'session_start', sessionId: idOf(sessionId), headless: true }];
  }

  #readSubagent(subagent: string, line: Fields, startedBy?: unknown): AgentEvent[] {
    const thread = this.#subagents.get(subagent) ?? new ClaudeThread();
    this.#subagents.set(subagent, thread);
    if (startedBy) this.#started.set(startedBy, subagent);
    return thread.read(line).map((event) => ({ ...event, subagent }));
  }
}

export const transcript: TranscriptFormat = {
  recognises: ({ type, message }) => (type === 'user' || type === 'assistant') && 'content' in fieldsOf(message),
  reader: () => new ClaudeTranscript(),
  find: findSession,
};
