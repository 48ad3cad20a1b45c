import type { AgentEvent } from '../../domain/observation.ts';
import { idOf } from '../../reading/events/build.ts';
import { type Fields, fieldsOf } from '../../reading/events/json.ts';
import { RecentMap } from '../../reading/events/recent-map.ts';
import type { ToolCall } from '../../reading/events/tools.ts';
import type { LineReader, TranscriptFormat } from '../cli.ts';
import { callsIn, readMessage } from './messages.ts';
import { findSession } from './sessions.ts';

const isHeader = (line: Fields): boolean => line.type === 'session' && 'cwd' in line && 'id' in line;

/** The lines form a tree, but are added in the order that things happened. */
function reader(): LineReader {
  const calls = new RecentMap<ToolCall>();
  return {
    read(line): AgentEvent[] {
      if (isHeader(line)) return [{ kind: 'session_start', sessionId: idOf(line.id) }];
      if (line.type === 'compaction') return [{ kind: 'compaction', finished: true }];
      if (line.type !== 'message') return [];
      const message = fieldsOf(line.message);
      for (const [id, call] of callsIn(message)) calls.set(id, call);
      return readMessage(message, calls.get(message.toolCallId));
    },
  };
}

export const transcript: TranscriptFormat = {
  recognises: (line) => isHeader(line) || ('parentId' in line && 'stopReason' in fieldsOf(line.message)),
  reader,
  find: findSession,
};
