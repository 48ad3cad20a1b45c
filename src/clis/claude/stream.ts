import type { AgentEvent } from '../../domain/observation.ts';
import {
  apiErrorEvent,
  backgroundEvents,
  idOf,
  promptEvent,
  sayEvents,
  turnEndEvent,
} from '../../reading/events/build.ts';
import { type Fields, fieldsOf, itemsOf, textOf } from '../../reading/events/json.ts';
import { closeCall, openCall, type Run, type StreamFormat, startRun } from '../../reading/events/run.ts';
import { toolCall } from '../../reading/events/tools.ts';
import { claudeOutcome, tools } from './tools.ts';

function readSystem(line: Fields, run: Run): AgentEvent[] {
  switch (line.subtype) {
    case 'init':
      // It is printed again when background work wakes the run.
      return line.session_id === run.sessionId ? [promptEvent('', 'background')] : startRun(run, line.session_id);
    case 'api_retry':
      return [{ kind: 'api_request' }];
    case 'compact_boundary':
      return [{ kind: 'compaction', finished: true }];
    case 'task_started':
      return backgroundEvents(line.task_id, line.task_type === 'local_bash' ? 'shell' : 'agent');
    case 'task_notification':
      return backgroundEvents(line.task_id);
    default:
      return [];
  }
}

function readLine(line: Fields, run: Run): AgentEvent[] {
  const { id, content } = fieldsOf(line.message);
  if (line.type === 'system') return readSystem(line, run);
  if (line.type === 'result') {
    const { failed } = run;
    run.failed = undefined;
    if (failed) return [];
    // The other subtypes are limits that the user set, such as --max-turns.
    return [
      line.is_error && line.subtype === 'success' ? apiErrorEvent(textOf(line.result)) : turnEndEvent(line.result),
    ];
  }
  if (line.type === 'assistant' && line.error) {
    run.failed ||= !line.parent_tool_use_id;
    return [apiErrorEvent(textOf(content), line.error)];
  }
  return itemsOf(content).flatMap((block) => {
    if (block.type === 'tool_use') return openCall(run, block.id, toolCall(tools, block.name, block.input, id));
    if (block.type === 'tool_result')
      return closeCall(run, block.tool_use_id, claudeOutcome(block.content, block.is_error === true));
    return line.type === 'assistant' ? sayEvents(textOf(block)) : [];
  });
}

/** `claude -p --output-format stream-json` */
export const stream: StreamFormat = {
  recognises: (line) =>
    'session_id' in line &&
    !('parentUuid' in line) &&
    ('parent_tool_use_id' in line || line.subtype === 'init' || 'num_turns' in line),
  read(line, run) {
    const subagent = idOf(line.parent_tool_use_id);
    // A subagent goes by the id of the call that started it, and ends with that call's result.
    return readLine(line, run).flatMap((event) => {
      if (subagent) return [{ ...event, subagent }];
      return event.kind === 'result' && event.step.kind === 'delegate'
        ? [{ ...turnEndEvent(), subagent: event.id }, event]
        : [event];
    });
  },
};
