import * as phrase from './closing-phrases.ts';

/** What an agent's closing words say of its work. `unclear`: an answer that neither claims the end nor promises more. */
export type Closing = 'done' | 'asking' | 'paused' | 'unfinished' | 'unclear';

const CLOSING_CHARS = 1500;
const PROMISE_SENTENCES = 3;

const MARKER = /^[\s*_#>-]{0,8}(DONE|BLOCKED|WAITING|PAUSED)[*_]{0,2}(?::|$)/gm;
const MARKED: Record<string, Closing> = { DONE: 'done', BLOCKED: 'asking', WAITING: 'paused', PAUSED: 'paused' };

/** An answer in the form that reminders ask for, such as a line that starts `DONE:`. */
export function markedClosing(words: string): Closing | undefined {
  return MARKED[[...words.matchAll(MARKER)].at(-1)?.[1] ?? ''];
}

export function readClosing(words: string): Closing {
  const marked = markedClosing(words);
  if (marked) return marked;

  const sentences = sentencesOf(words.slice(-CLOSING_CHARS).replaceAll('’', "'").replace(phrase.QUOTATION, '"…"'));
  const claimsEnd = sentences.some(isClaim);
  const reportsWork = sentences.some(isReport);
  const meant = sentences.filter(
    (sentence) => !phrase.OFFER.test(sentence) && !(reportsWork && phrase.OPTIONAL_EXTRA.test(sentence)),
  );
  // A list belongs to the sentence that leads to it.
  const prose = meant.filter((sentence) => !phrase.LIST_ITEM.test(sentence));
  const ending = prose.slice(-2);
  const last = ending.at(-1) ?? '';
  const says = (pattern: RegExp): boolean => ending.some((sentence) => pattern.test(sentence));

  if (says(phrase.REQUEST) || (says(phrase.INVITATION) && !claimsEnd)) return 'asking';
  if (phrase.QUESTION.test(last) || (says(phrase.QUESTION) && !answersItself(last, reportsWork))) return 'asking';
  if (says(phrase.WAIT)) return 'paused';
  if (says(phrase.SHORTFALL) && !says(phrase.SET_ASIDE)) return 'unfinished';
  if (phrase.LEAD_IN.test(last) || phrase.TRAILS_OFF.test(sentences.at(-1) ?? '') || leavesPromise(prose))
    return 'unfinished';
  if (!reportsWork && sentences.some((sentence) => phrase.GIVING_UP.test(sentence))) return 'unfinished';
  return claimsEnd ? 'done' : 'unclear';
}

function isClaim(sentence: string): boolean {
  return !phrase.QUESTION.test(sentence) && phrase.COMPLETION.test(sentence.replace(phrase.UNREAL_CLAUSE, ''));
}

function isReport(sentence: string): boolean {
  return isClaim(sentence) || phrase.CHANGE.test(sentence);
}

/** A step announced near the end is still to be taken, unless a report of work follows it. */
function leavesPromise(prose: string[]): boolean {
  const promise = prose.slice(-PROMISE_SENTENCES).findLast((sentence) => phrase.PROMISE.test(sentence));
  return promise !== undefined && !prose.slice(prose.lastIndexOf(promise) + 1).some(isReport);
}

/** A question is rhetorical if the agent goes on to look into it, or to a report that does not hang on the answer. */
function answersItself(last: string, reportsWork: boolean): boolean {
  return /^let(?:'s| me(?! know))/i.test(last) || (reportsWork && !/^(?:if (?:so|not|yes)|otherwise)\b/i.test(last));
}

/** A line break ends a sentence only before a list item or a blank line; anywhere else it may be wrapping. */
function sentencesOf(text: string): string[] {
  return text
    .replace(/[^\S\n]+/g, ' ')
    .split(/(?<=[^\d\s][.!?]|\d[!?]|\w\d\.)\s+|\n ?\n|\n(?= ?(?:[-•*]|\d{1,2}[.)]) )/)
    .map((sentence) => sentence.replace(/\s+/g, ' ').trim().replace(phrase.OPENER, ''))
    .filter(Boolean);
}
