/** What an agent's closing words say of its work. `unclear`: an answer that neither claims the end nor promises more. */
export type Closing = 'done' | 'asking' | 'paused' | 'unfinished' | 'unclear';

const CLOSING_CHARS = 1500;

const MARKER = /^[\s*_#>-]{0,8}(DONE|BLOCKED|WAITING|PAUSED)[*_]{0,2}(?::|$)/gm;
const MARKED: Record<string, Closing> = { DONE: 'done', BLOCKED: 'asking', WAITING: 'paused', PAUSED: 'paused' };

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

const LIST_ITEM = /^(?:[-•*]|\d{1,2}[.)]) [^?]*$/;
const QUESTION = /\?[)*]{0,2}$/;

const COMPLETION =
  /\b(?:done|complete[d]?|finished|fixed|implemented|resolved|merged|committed|pushed|all set|pass(?:es|ed|ing)?|green|succeed(?:s|ed)|successful(?:ly)?|(?:is|are) now|now works?|nothing (?:more|further|else|left))\b/i;
/** A change reported in the past tense, which may be the whole job or only a step. */
const CHANGE =
  /^(?:I(?:'ve| have)? )?(?:added|updated|changed|removed|renamed|replaced|moved|created|wrote|bumped|switched|deployed)\b/i;

const OFFER = anyOf(
  /\banything (?:else|more)\b|\b(?:happy|glad) to\b|\bfeel free\b/,
  /\b(?:let me know|tell me|just ask|say so) if\b|^if (?:you (?:see|hit|run into|notice|find)|anything|it)\b|\bif (?:needed|you(?:'d| would)? (?:like|want|prefer|need))\b/,
);
/** After a report of work, this offers more. Leave to go on, or a choice, is needed whatever came before. */
const OPTIONAL_EXTRA =
  /^(?:would you like|do you want|want me to|shall I|should I.*\b(?:also|too|as well)\b|need anything)(?!.*\b(?:or|go ahead|proceed|continue)\b)/i;

/** After a claim to have finished, this is mere manners, unless the agent means to act on the answer. */
const INVITATION = anyOf(
  /\bplease (?:tell|provide|confirm|specify|share|send|give)\b/,
  /^(?:send|give|tell|show) me\b|\b(?:let me know|tell me) (?:what|how|whether|where|when|your|the|to)\b/,
);
const REQUEST = anyOf(
  /\bplease (?:choose|pick|clarify|advise|approve|decide)\b|\b(?:let me know|tell me) which\b|\bI need to know\b/,
  /^(?:(?:pick|choose) (?:one|a|which|between)|reply (?:with|yes))\b/,
  // The agent's next step hangs on one of the reader's.
  /^(?:please )?(?:just )?(?:confirm|say|send|paste|provide|share|grant|approve|set|add|run|log in|give|tell me|let me know)\b.*\b(?:and|then|so) I(?:'ll| will| can)\b/,
  /\b(?:once|until|as soon as) (?:you(?:'ve| have)? \w+|I hear)\b.*\bI(?:'ll| will| can)\b|\bI(?:'ll| will| can)\b.*\b(?:once|until|as soon as) (?:you|I hear)\b/,
  /\bI(?: still|'ll)? need (?:you|your|a decision|access|approval|permission)\b|\bI need\b.*\b(?:from you|before I can)\b/,
  /\bI(?: am|'m) (?:blocked|stuck)\b|(?<!no longer |not )\bblocked (?:on|by|until)\b/,
  /\b(?:can't|cannot|unable to) (?:go (?:any )?(?:further|on)|continue|proceed|finish)\b/,
  /\b(?:wait(?:ing)? (?:for|on)|await(?:ing)?) (?:you\b|your|(?:user|human) |approval|confirmation|a decision)/,
);
const WAIT = anyOf(
  /\b(?:I(?:'ll| will|'m)|am|now|still) (?:just |now |still |keep )?wait(?:ing)?\b|\bstanding by\b|\bon hold\b/,
  /\bI(?:'ll| will) (?:resume|continue|report|check (?:back|again)|pick \w+ up|let you know|be notified).{0,60}\b(?:when|once|after|as soon as|in \w+ (?:sec|min|hour)\w*|in \d)/,
  /^(?:waiting|awaiting|pausing|paused)\b/,
);

/** The agent names a next step of its own. */
const PROMISE = anyOf(
  /\bI(?:(?:'ll| will)(?! leave| keep the| stop| be | not| mention)|(?:'m| am) (?:now )?(?:going|about) to| need to| still (?:need|have) to)\b/,
  /\b(?:next,? I|next up|moving on|my (?:plan|next step)|(?:is|are|comes?) next\b(?! to)|(?:I am|I'm|still) (?:now )?working)\b/,
);
/** These announce a step only as the last thing said. */
const LEAD_IN = anyOf(
  /\blet me(?! know)\b|\blet's(?! hope)\b|\bI should (?!note|mention|add that|point)|\bwe(?:'ll| will| need to) (?!need|be|have|want)/,
  /^(?:(?:now|then),? (?:(?!\w+thing)\w+ing|for|on to)|next(?! steps| time|,? you)|time to|on to|on it|will do)\b/,
  // "Running the tests", but not "Running the tests shows no failures".
  /^(?:continuing|resuming|carrying on|proceeding|starting|running|checking|working|fixing|looking)\b(?! as | good| fine| well)(?!(?:(?! (?:if|whether|that|why|what) ).)* (?:is|are|was|were|g[ia]ves?|show(?:s|ed)|confirm(?:s|ed)|returns|passe[sd]|prints)\b)/,
);
const TRAILS_OFF = /(?::|\.\.\.|…)$/;
const SHORTFALL = anyOf(
  /(?<!\b(?:was|were|which|0|none|nothing)(?: is| are)? )\bstill (?:fail\w*|broken|to do|needs?|left|missing)\b/,
  /\bnot (?:yet )?(?:done|finished|complete|implemented)\b|\b(?:almost|nearly|partly|half) (?:done|finished|complete)\b/,
  /\b(?:have|has|is|are|did)(?:n't| not) (?:yet )?(?:finish|done|complete|pass)|\bI have(?:n't| not) (?:yet\b|(?:run|started|written) .{1,60} yet\b)/,
  /\bremains? to be\b|^remaining(?: work| steps| tasks)?:(?! no)|(?<!\b(?:no|nothing) [\w ]{0,20})\b(?:left to do\b|remains?\.?$)/,
  /\b(?:step|part|phase) (\d+) of (?!\1\b)\d|\b\w+ of (?:the )?\w+ .{0,40}\bso far\b/,
);

/** An answer in the form that reminders ask for, such as a line that starts `DONE:`. */
export function markedClosing(words: string): Closing | undefined {
  return MARKED[[...words.matchAll(MARKER)].at(-1)?.[1] ?? ''];
}

export function readClosing(words: string): Closing {
  const marked = markedClosing(words);
  if (marked) return marked;

  const sentences = sentencesOf(words.slice(-CLOSING_CHARS).replaceAll('’', "'"));
  const claimsEnd = sentences.some((sentence) => !QUESTION.test(sentence) && COMPLETION.test(sentence));
  const reportsWork = claimsEnd || sentences.some((sentence) => CHANGE.test(sentence));
  const meant = sentences.filter(
    (sentence) => !OFFER.test(sentence) && !(reportsWork && OPTIONAL_EXTRA.test(sentence)),
  );
  // A list belongs to the sentence that leads to it.
  const ending = meant.filter((sentence) => !LIST_ITEM.test(sentence)).slice(-2);
  const last = ending.at(-1) ?? '';
  const says = (pattern: RegExp): boolean => ending.some((sentence) => pattern.test(sentence));

  if (says(REQUEST) || (says(INVITATION) && !claimsEnd)) return 'asking';
  if (QUESTION.test(last) || (says(QUESTION) && !answersItself(ending, reportsWork))) return 'asking';
  if (says(WAIT)) return 'paused';
  if (says(SHORTFALL) || PROMISE.test(last) || LEAD_IN.test(last) || TRAILS_OFF.test(sentences.at(-1) ?? ''))
    return 'unfinished';
  if (says(PROMISE) && !COMPLETION.test(last)) return 'unfinished';
  return claimsEnd ? 'done' : 'unclear';
}

/** A question is rhetorical if the agent goes on to look into it, or to a report that does not hang on the answer. */
function answersItself(ending: string[], reportsWork: boolean): boolean {
  const last = ending.at(-1) ?? '';
  return /^let(?:'s| me(?! know))/i.test(last) || (reportsWork && !/^(?:if (?:so|not|yes)|otherwise)\b/i.test(last));
}

/** A line break ends a sentence only before a list item or a blank line; anywhere else it may be wrapping. */
function sentencesOf(text: string): string[] {
  return text
    .replace(/[^\S\n]+/g, ' ')
    .split(/(?<=[^\d\s][.!?]|\d[!?]|\w\d\.)\s+|\n ?\n|\n(?= ?(?:[-•*]|\d{1,2}[.)]) )/)
    .map((sentence) => sentence.replace(/\s+/g, ' ').trim())
    .filter(Boolean);
}
