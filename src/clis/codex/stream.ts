import type { AgentEvent } from '../../domain/observation.ts';
import { apiErrorEvent, planEvent, sayEvents, turnEndEvent } from '../../reading/events/build.ts';
import { type Fields, fieldsOf, isFields, itemsOf, textOf } from '../../reading/events/json.ts';
import { closeCall, openCall, type Run, type StreamFormat, startRun } from '../../reading/events/run.ts';
import { MAX_CHARS, shorten } from '../../reading/events/shorten.ts';
import { type ToolCall, toolCall } from '../../reading/events/tools.ts';
import { tools } from './tools.ts';

const SHELL_WRAPPER = /^\S+ -l?c (['"]?)(.*)\1$/s;

function callOf(item: Fields): ToolCall | undefined {
  if (item.type === 'command_execution') {
    return toolCall(tools, 'shell', { command: textOf(item.command).replace(SHELL_WRAPPER, '$2') });
  }
  if (item.type === 'file_change') {
    // The patch is not shown, so only its id tells one edit of a file from the next.
    const files = itemsOf(item.changes).map(({ path }) => textOf(path));
    return { action: `apply_patch ${files.join(' ')} (${textOf(item.id)})`, kind: 'edit', files };
  }
  if (item.type === 'web_search') return toolCall(tools, item.type, item.query);
  return item.tool ? toolCall(tools, item.tool, item.arguments ?? item.prompt) : undefined;
}

function readItem(item: Fields, completed: boolean, run: Run): AgentEvent[] {
  if (item.type === 'todo_list') {
    return [planEvent(itemsOf(item.items).map(({ text, completed }) => ({ text, status: completed && 'completed' })))];
  }
  if (item.type === 'agent_message' && completed) {
    run.words = shorten(textOf(item.text), MAX_CHARS.words);
    return sayEvents(run.words);
  }
  const call = callOf(item);
  if (!call) return [];
  // Ids start again in each run.
  const id = `${run.sessionId} ${textOf(item.id)}`;
  const opening = run.calls.some((open) => open.id === id) ? [] : openCall(run, id, call);
  if (!completed) return opening;
  const output = textOf(item.aggregated_output ?? fieldsOf(item.error).message ?? fieldsOf(item.result).content);
  return [...opening, ...closeCall(run, id, { output, failed: item.status === 'failed' || undefined })];
}

/** `codex exec --json` */
export const stream: StreamFormat = {
  recognises: ({ type, thread_id, item }) =>
    (type === 'thread.started' && thread_id !== undefined) || (type === 'item.completed' && isFields(item)),
  read(line, run) {
    switch (line.type) {
      case 'thread.started':
        return startRun(run, line.thread_id);
      // Printed for each retry, and once before a failure.
      case 'error':
        return [{ kind: 'api_request' }];
      case 'turn.failed':
        return [apiErrorEvent(textOf(fieldsOf(line.error).message))];
      case 'turn.completed':
        return [turnEndEvent(run.words)];
      default:
        return readItem(fieldsOf(line.item), line.type === 'item.completed', run);
    }
  },
};
