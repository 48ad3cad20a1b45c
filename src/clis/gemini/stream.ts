import { apiErrorEvent, promptEvent, sayEvents, turnEndEvent } from '../../reading/events/build.ts';
import { fieldsOf, textOf } from '../../reading/events/json.ts';
import { closeCall, openCall, type StreamFormat, startRun } from '../../reading/events/run.ts';
import { MAX_CHARS } from '../../reading/events/shorten.ts';
import { toolCall } from '../../reading/events/tools.ts';
import { geminiOutcome, tools } from './tools.ts';

/** `gemini --output-format stream-json` */
export const stream: StreamFormat = {
  recognises: (line) =>
    (line.type === 'init' && 'session_id' in line && 'model' in line) ||
    ('tool_id' in line && /^tool_(?:use|result)$/.test(textOf(line.type))),
  read(line, run) {
    switch (line.type) {
      case 'init':
        return startRun(run, line.session_id);
      case 'message':
        if (line.role === 'user') return [promptEvent(textOf(line.content))];
        // A reply comes in pieces.
        run.words = `${run.words ?? ''}${textOf(line.content)}`.slice(-MAX_CHARS.words);
        return [];
      case 'tool_use':
        return [
          ...sayEvents(run.words ?? ''),
          ...openCall(run, line.tool_id, toolCall(tools, line.tool_name, line.parameters)),
        ];
      case 'tool_result':
        return closeCall(run, line.tool_id, geminiOutcome(line.output, line.error));
      case 'result':
        return [line.error ? apiErrorEvent(textOf(fieldsOf(line.error).message)) : turnEndEvent(run.words)];
      default:
        return [];
    }
  },
};
