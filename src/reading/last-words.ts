import * as phrase from './closing-phrases.ts';

/** What an agent's closing words say of its work. `unclear`: an answer that neither claims the end nor promises more. */
export type Closing = 'done' | 'asking' | 'paused' | 'unfinished' | 'unclear';

const CLOSING_CHARS = 1500;
/** A model that stalls writes a line or two where a call should have been. A longer message is a report. */
const BRIEF_CHARS = 400;
const PROMISE_SENTENCES = 3;

const MARKER = /^[\s*_#>-]{0,8}(DONE|BLOCKED|WAITING|PAUSED)[*_]{0,2}(?::|$)/gm;
const MARKED: Record<string, Closing> = { DONE: 'done', BLOCKED: 'asking', WAITING: 'paused', PAUSED: 'paused' };

/** Latin, full-width, Arabic, Greek, Armenian and Ethiopic. */
export const QUESTION_MARK = /[?？؟\u037e՞፧]/;
const ENDS_IN_QUESTION = new RegExp(`${QUESTION_MARK.source}[)*_]{0,2}$`);
const LIST_ITEM = /^(?:[-•*]|\d{1,2}[.)]) /;
/** A call that the model wrote out as markup or JSON, so that it never ran. */
const UNRUN_CALL =
  /<\/(?:[\w-]+:)?(?:invoke|parameter|(?:tool|function)(?:_\w+)?)>\s*$|(?:^|\n)\s*\{\s*"(?:name|tool)":[^\n]{1,80}\s*"(?:arguments|input|parameters)":[\s\S]*\}\s*$/;
/** "Pages 1-3 of 10", "step 2 of 4". */
const PART = /\b(\d{1,6}) (?:out )?of (?:the )?(\d{1,6})\b/g;
/** An interjection that says nothing of the work. */
const OPENER = /^(?:(?:ok(?:ay)?|alright|right|good|great|perfect|so|actually|hmm+|ah),? ?[,:—–-] ?)+/i;

export function isBrief(words: string): boolean {
  return words.length <= BRIEF_CHARS;
}

/** A model that stalls is talking to itself. One whose last line speaks to "you" has stopped on purpose. */
export function turnsToReader(words: string): boolean {
  return /\byour?\b[^\n]{0,200}$/i.test(
    words
      .slice(-BRIEF_CHARS)
      .trimEnd()
      .replace(/^.*[.!] (?=\S)/s, ''),
  );
}

/** "Plan:", then a numbered list, and nothing after it. */
export function listsPlan(words: string): boolean {
  return (
    isBrief(words) &&
    /\b(?:plan|steps|approach)\b[^\n]{0,40}:\s*\n\s*(?:1[.)]|[-•*□]) (?:.|\n(?!\n[^\d\s•*□-]))*$/i.test(words)
  );
}

/** An answer in the form that reminders ask for, such as a line that starts `DONE:`. */
export function markedClosing(words: string): Closing | undefined {
  return MARKED[[...words.matchAll(MARKER)].at(-1)?.[1] ?? ''];
}

/** `acted`: the agent did something in this turn, which its words may be a report of. */
export function readClosing(words: string, acted: boolean): Closing {
  const marked = markedClosing(words);
  if (marked) return marked;
  const tail = words.slice(-CLOSING_CHARS);
  if (UNRUN_CALL.test(tail)) return 'unfinished';

  const brief = isBrief(words);
  const sentences = sentencesOf(withoutQuotations(words).slice(-CLOSING_CHARS));
  const claimsEnd = sentences.some(isClaim);
  const reports = acted || claimsEnd || !brief;
  const isOffer = (sentence: string): boolean =>
    phrase.OPTIONAL.test(sentence) || (reports && phrase.OFFER.test(sentence));
  // A list belongs to the sentence that leads to it, unless it is a list of questions.
  const prose = sentences.filter((each) => !isOffer(each) && (!LIST_ITEM.test(each) || ENDS_IN_QUESTION.test(each)));
  const ending = prose.slice(-2);
  const last = ending.at(-1) ?? '';
  const says = (pattern: RegExp): boolean => ending.some((sentence) => pattern.test(sentence));

  if (says(phrase.REQUEST) || (!claimsEnd && (says(phrase.INVITATION) || says(phrase.BLOCKED)))) return 'asking';
  const question = prose.slice(-3).findLast((sentence) => ENDS_IN_QUESTION.test(sentence));
  if (question && (question === last || !isRhetorical(question, last, claimsEnd || !brief))) return 'asking';
  if (says(phrase.WAIT)) return 'paused';
  const fallsShort = (says(phrase.SHORTFALL) || ending.some(isPart)) && !says(phrase.SET_ASIDE);
  const trailsOff = /(?::|：|\.\.\.|…)$/.test(sentences.at(-1) ?? '');
  const announces = brief
    ? fallsShort || phrase.LEAD_IN.test(last) || leavesPromise(prose.slice(-PROMISE_SENTENCES))
    : /^(?:next|now|let me)\b/i.test(last) && phrase.PROMISE.test(last);
  if (trailsOff || (announces && !turnsToReader(words))) return 'unfinished';
  return claimsEnd && !fallsShort && !announces ? 'done' : 'unclear';
}

/** Code, tables and quoted phrases are not the agent's own voice. Fences are counted from the end, since the start may be cut off. */
function withoutQuotations(words: string): string {
  return words
    .split('```')
    .map((part, index, parts) => ((parts.length - index) % 2 === 1 ? part : '(code).\n\n'))
    .join('')
    .replace(/^ *[|>│].*$/gm, '(quoted).')
    .replace(/(?<=^|\s)["“`]\w+ [^"”`\n]{1,80}["”`]/g, '"…"')
    .replaceAll('’', "'")
    .replaceAll('**', '');
}

function isClaim(sentence: string): boolean {
  return !ENDS_IN_QUESTION.test(sentence) && phrase.COMPLETION.test(sentence.replace(phrase.UNREAL_CLAUSE, ''));
}

/** "3 of 10 tests use mocks" counts things, not progress, so the count must close its clause or come with a claim. */
function isPart(sentence: string): boolean {
  return [...sentence.matchAll(PART)].some(({ 0: text, 1: part, 2: whole, index }) => {
    const closesClause = /^(?: \w+)?(?:[.,;:)]|$)/.test(sentence.slice(index + text.length));
    return Number(part) < Number(whole) && (closesClause || isClaim(sentence));
  });
}

/** A step that was announced is still to be taken, unless a claim to have finished follows it. */
function leavesPromise(sentences: string[]): boolean {
  const promise = sentences.findLastIndex((sentence) => phrase.PROMISE.test(sentence));
  return promise >= 0 && !sentences.slice(promise + 1).some(isClaim);
}

/** "Why did it crash? The file was empty." But not "Which do you prefer? I would pick the first." */
function isRhetorical(question: string, last: string, reports: boolean): boolean {
  if (/\b(?:you|we|I|which|or)\b/i.test(question) || /^(?:if (?:so|not|yes)|otherwise)\b/i.test(last)) return false;
  return reports || /^let(?:'s| me(?! know))/i.test(last);
}

/** A line break ends a sentence only before a list item or a blank line; anywhere else it may be wrapping. */
function sentencesOf(text: string): string[] {
  return text
    .replace(/[^\S\n]+/g, ' ')
    .split(/(?<=[^\d\s][.!?]|\d[!?]|\w\d\.)\s+|(?<=[。！？؟])|\n ?\n|\n(?= ?(?:[-•*]|\d{1,2}[.)]) )/)
    .map((sentence) => sentence.replace(/\s+/g, ' ').trim().replace(OPENER, ''))
    .filter(Boolean);
}
