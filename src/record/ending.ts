import { isMinimalReply } from '../conditions/repetition/minimal-replies.ts';
import { MINUTE } from '../domain/duration.ts';
import { contentKey, keepEnd, WORDS_CHARS } from '../reading/keep.ts';
import { type Closing, isBrief, listsPlan, markedClosing, readClosing, turnsToReader } from '../reading/last-words.ts';
import { learn, noteProgress, noteResponse } from './progress.ts';
import type { AgentRecord } from './record.ts';
import { withdrawRequest } from './task.ts';

/** Where a turn's end is not marked, a reply that nothing follows for this long was the last. Writing a file can take 3. */
export const UNMARKED_END_MS = 4 * MINUTE;

/** What the turn's structure says outranks its prose, which is all that `readClosing` has. */
export function closingOf({ turn, plan, task }: Readonly<AgentRecord>, words: string): Closing {
  const marked = markedClosing(words);
  if (marked || turn.question) return marked ?? 'asking';
  // "ok" answers a question, but does not do a task; "Waiting." names nothing to wait for.
  if (isMinimalReply(words)) return (turn.prompt?.asks || turn.acted) && /^\w/.test(words) ? 'unclear' : 'unfinished';
  const said = readClosing(words, turn.acted === true);
  const items = plan && plan.at >= (turn.prompt?.at ?? 0) ? plan.items : [];
  if (said === 'asking' || said === 'paused') return said;
  // It has only said what it would do, which is the whole job where a plan or an answer was asked for.
  const onlyPlanned = !turn.acted && !turnsToReader(words) && (listsPlan(words) || items.some(({ done }) => !done));
  if (onlyPlanned)
    return turn.prompt?.asks || /\bplan/i.test(task.text?.slice(0, 2000) ?? '') ? 'unclear' : 'unfinished';
  if (items.length === 0) return said;
  if (items.every(({ done }) => done)) return said === 'unclear' ? 'done' : said;
  // Agents often write a full report without ticking off their last item.
  return said === 'unfinished' || (said === 'unclear' && isBrief(words) && !turnsToReader(words))
    ? 'unfinished'
    : 'unclear';
}

/** The words that end a turn. */
export function takeEnding(
  record: AgentRecord,
  words: string,
  at: number,
  closing: Closing = closingOf(record, words),
): void {
  const { turn, ending: before } = record;
  const by = turn.prompt?.by ?? 'person';
  const mereReply = by !== 'person' && by !== 'command' && !turn.acted;
  const kept = keepEnd(words);
  noteResponse(record);
  record.notes.lastWords = kept;
  const isNew = learn(record, contentKey(words.slice(-WORDS_CHARS)));
  if (isNew && !(mereReply && by === 'tracker') && !isMinimalReply(words)) noteProgress(record, at);

  const onlyAnswered =
    !turn.acted && (turn.prompt?.asks || (closing !== 'asking' && closing !== 'unfinished' && isBrief(words)));
  if (turn.prompt?.newTask && onlyAnswered) withdrawRequest(record);

  // "Noted." to a reminder or to a notice leaves things as they stood.
  const addsNothing = closing === 'unfinished' || closing === 'unclear';
  if (mereReply && addsNothing && (by === 'tracker' || isMinimalReply(words) || before?.closing === 'asking')) return;
  if (closing === 'unfinished') {
    record.ending = undefined;
    return;
  }
  const since = before?.closing === closing && (by === 'tracker' || before.words === kept) ? before.since : at;
  record.ending = { closing, words: turn.question ?? kept, since };
  record.context.compactions = [];
}
