import { MESSAGE_MARK } from '../domain/observation.ts';
import { hash } from '../domain/text.ts';
import { keep, remember } from '../reading/keep.ts';
import type { AgentRecord, Task } from './record.ts';

export const TASK_CHARS = 100_000;
const MAX_FOLLOW_UPS = 8;
const FOLLOW_UP_CHARS = 8000;
/** A message made only of these asks for nothing new: "nice work, thank you", "ok, go ahead". */
const COURTESY = new Set(
  `ok okay yes yeah yep no sure please thanks thank you thx ty so very much nice good great perfect excellent awesome cool
  well done work job looks sounds lgtm that this it is s all continue go on ahead carry keep going proceed do try again`.split(
    /\s+/,
  ),
);

export function isCourtesy(words: string): boolean {
  return words.length < 80 && (words.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).every((word) => COURTESY.has(word));
}

export function setTask(task: Task, text: string): void {
  const kept = keep(text, TASK_CHARS);
  // A source that shortens a text says so in it.
  const cut = text.length > TASK_CHARS || /^\[… cut [a-z]+ …\]$/m.test(text) || undefined;
  Object.assign(task, { text: kept, cut, followUps: [], earlier: undefined, inherited: undefined });
}

/** The task that the relay or the configuration gives. Says whether it is a new one. */
export function takeGivenTask({ task }: AgentRecord, text: string): boolean {
  const digest = hash(text);
  // A restarted agent's first prompt is our handoff, which a source may report as its task.
  if (digest === task.given || text.includes(MESSAGE_MARK)) return false;
  task.given = digest;
  setTask(task, text);
  return true;
}

export function isClaimedDone({ ending }: Readonly<AgentRecord>): boolean {
  return ending !== undefined && ending.closing !== 'asking' && ending.closing !== 'paused';
}

/** A person's words are the task, or an addition to it, or neither. Says whether they have replaced a task. */
export function takeRequest(record: AgentRecord, words: string): boolean {
  const { task, ending, hold } = record;
  const before = task.inherited ? undefined : task.text;
  if (isCourtesy(words)) return false;
  const squash = (text: string): string => text.slice(0, 400).replace(/\s+/g, '').slice(0, 200);
  if (before !== undefined && task.followUps.length === 0 && squash(before) === squash(keep(words, 400))) {
    // A screen may have shown only the start of what a transcript now gives whole.
    if (words.length > before.length && task.given === undefined) setTask(task, words);
    return false;
  }
  const finished = isClaimedDone(record);
  if (before !== undefined && !finished && !hold) {
    remember(task.followUps, keep(words, FOLLOW_UP_CHARS), MAX_FOLLOW_UPS);
    return false;
  }
  const unfinished = [task.earlier?.unfinished && task.earlier.text, before, ...task.followUps].filter(Boolean);
  setTask(task, words);
  if (before === undefined || ending?.closing === 'cleared') return false;
  task.earlier = { text: finished ? before : unfinished.join('\n\n').slice(0, TASK_CHARS), unfinished: !finished };
  return true;
}

/** The agent only answered, so what it was told was a remark or a question, and the task before it stands. */
export function withdrawRequest({ task }: AgentRecord): void {
  const { earlier, text = '' } = task;
  if (!earlier) return;
  setTask(task, earlier.text);
  // "Leave db.ts alone", said after Escape, binds the rest of the work.
  if (earlier.unfinished) task.followUps = [keep(text, FOLLOW_UP_CHARS)];
}

export function taskOf({ task }: Readonly<AgentRecord>): string | undefined {
  return task.inherited ? undefined : task.text;
}
