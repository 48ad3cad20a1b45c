import { MESSAGE_MARK } from '../domain/observation.ts';
import { hash } from '../domain/text.ts';
import { keep } from '../reading/keep.ts';
import type { AgentRecord, Task } from './record.ts';

export const TASK_CHARS = 100_000;
const MAX_FOLLOW_UPS = 50;
/** Of all follow-ups together. */
const FOLLOW_UP_CHARS = 40_000;
/** Two sources' copies of one request agree at least this far. */
const HEAD_CHARS = 200;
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

/** A screen wraps a request, and may show only its start. Two requests made from one template differ only later. */
function isSameRequest(known: string, words: string): boolean {
  const squash = (text: string): string => text.replace(/\s+/g, '');
  const [a, b] = [squash(known), squash(keep(words, TASK_CHARS))];
  const shown = (text: string): string => text.split('…', 1)[0] ?? '';
  return a.slice(0, HEAD_CHARS) === b.slice(0, HEAD_CHARS) && (a.startsWith(shown(b)) || b.startsWith(shown(a)));
}

/** The oldest give way, and the task is then no longer whole. */
function addFollowUp(task: Task, words: string): void {
  const { followUps } = task;
  followUps.push(keep(words, FOLLOW_UP_CHARS));
  if (words.length > FOLLOW_UP_CHARS) task.cut = true;
  while (followUps.length > MAX_FOLLOW_UPS || followUps.join('').length > FOLLOW_UP_CHARS) {
    followUps.shift();
    task.cut = true;
  }
}

/** A person's words are the task, or an addition to it, or neither. Says whether they have replaced a task. */
export function takeRequest(record: AgentRecord, words: string): boolean {
  const { task, ending, hold } = record;
  const before = task.inherited ? undefined : task.text;
  const { earlier, cut } = task;
  if (isCourtesy(words)) return false;
  if (before !== undefined && task.followUps.length === 0 && isSameRequest(before, words)) {
    if (words.length > before.length && task.given === undefined) {
      setTask(task, words);
      task.earlier = earlier;
    }
    return false;
  }
  const finished = isClaimedDone(record);
  if (before !== undefined && !finished && !hold) {
    addFollowUp(task, words);
    return false;
  }
  const unfinished = [earlier?.unfinished && earlier.text, before, ...task.followUps].filter(Boolean).join('\n\n');
  setTask(task, words);
  if (before === undefined || ending?.closing === 'cleared') return false;
  task.earlier = { text: finished ? before : unfinished.slice(0, TASK_CHARS), unfinished: !finished };
  if (!finished && (cut || unfinished.length > TASK_CHARS)) task.cut = true;
  return true;
}

/** The agent only answered, so what it was told was a remark or a question, and the task before it stands. */
export function withdrawRequest({ task }: AgentRecord): void {
  const { earlier, cut, text = '' } = task;
  if (!earlier) return;
  setTask(task, earlier.text);
  // "Leave db.ts alone", said after Escape, binds the rest of the work.
  if (!earlier.unfinished) return;
  task.cut ||= cut;
  addFollowUp(task, text);
}

export function taskOf({ task }: Readonly<AgentRecord>): string | undefined {
  return task.inherited ? undefined : task.text;
}
