import { keep, keepLines, LINE_CHARS, MAX_LOG_LINES, remember } from '../reading/keep.ts';
import type { AgentRecord } from './record.ts';

const MAX_SEEN = 300;
const MAX_RECEIPTS = 10;
const MAX_FILES = 30;

export function noteActivity(record: AgentRecord, at: number): void {
  record.activeAt = Math.max(record.activeAt, at);
}

export function noteProgress(record: AgentRecord, at: number): void {
  record.lastProgressAt = Math.max(record.lastProgressAt ?? at, at);
  noteActivity(record, at);
}

/** Notes that the content has been seen, and says whether it is new. */
export function learn({ seen }: AgentRecord, key: number): boolean {
  const index = seen.indexOf(key);
  if (index >= 0) seen.splice(index, 1);
  remember(seen, key, MAX_SEEN);
  return index < 0;
}

export function noteReceipt({ receipts }: AgentRecord, ref: string | undefined, state: 'delivered' | 'answered'): void {
  const known = receipts.find(([each]) => each === ref);
  if (known && state === 'answered') known[1] = state;
  else if (ref && !known) remember(receipts, [ref, state], MAX_RECEIPTS);
}

/** The agent has said or done something, which answers our message if that is what it was last given. */
export function noteResponse(record: AgentRecord): void {
  noteReceipt(record, record.turn.prompt?.ref, 'answered');
}

export function notePrinted({ notes }: AgentRecord, lines: readonly string[]): void {
  if (lines.length > 0) notes.logLines = [...notes.logLines, ...keepLines(lines)].slice(-MAX_LOG_LINES);
}

export function noteFiles({ notes }: AgentRecord, files: readonly string[]): void {
  const kept = files.slice(-MAX_FILES).map((file) => keep(file, LINE_CHARS));
  notes.filesChanged = [...new Set([...notes.filesChanged, ...kept])].slice(-MAX_FILES);
}

/** The moment from which an agent with nothing to show counts as quiet. */
export function quietSince({ lastProgressAt = 0, quietFrom }: Readonly<AgentRecord>): number {
  return Math.max(lastProgressAt, quietFrom);
}
