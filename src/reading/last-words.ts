/** What an agent's closing words say of its work. `unclear`: an answer that neither claims the end nor promises more. */
export type Closing = 'done' | 'asking' | 'paused' | 'unfinished' | 'unclear';

const CLOSING_CHARS = 1500;

const MARKER = /^[\s*_#>-]{0,8}(DONE|BLOCKED|WAITING|PAUSED)[*_]{0,2}(?::|$)/gm;
const MARKED: Record<string, Closing> = { DONE: 'done', BLOCKED: 'asking', WAITING: 'paused', PAUSED: 'paused' };

const OFFER =
  /\b(?:anything else|(?:let me know|tell me|just ask|say so) if|if you(?:'d| would)? (?:like|want|prefer|need)|happy to|feel free)\b/i;
const OPTIONAL_EXTRA = /^(?:would you like|do you want|want me to|shall I|should I also|need anything)\b(?!.* or )/i;
const REQUEST =
  /\b(?:please (?:tell|provide|confirm|choose|pick|specify|clarify|advise|share|send|give|approve|decide|let me know)|(?:let me know|tell me) (?:which|what|how|whether|where|when)|I(?: am|'m) (?:blocked|stuck)|blocked (?:on|by|until)|(?:can't|cannot|unable to) (?:go (?:any )?(?:further|on)|continue|proceed|finish)|I(?: still|'ll)? need (?:you|your|a decision|access|approval|permission|the \w+ from you)|(?:wait(?:ing)? (?:for|on)|await(?:ing)?) (?:you\b|your|(?:user|human) |approval|confirmation|a decision))/i;
const WAIT =
  /\b(?:(?:I(?:'ll| will| am|'m)|now|still) (?:just |now |still |keep )?wait(?:ing)?|standing by|on hold|I(?:'ll| will) (?:resume|continue|report|check back|pick \w+ up|let you know|be notified).{0,60}\b(?:when|once|after|as soon as|in \d))|^(?:waiting|awaiting|pausing|paused)\b/i;
const INTENT =
  /\b(?:I(?:(?:'ll| will)(?! leave| stop| be here)|'m going to| am going to| need to| still (?:need|have) to)|let me(?! know)|let's|next,? I|(?:I am|I'm|still) (?:now )?working|next up|moving on)\b|^(?:now|then),? \w+ing\b|^next\b(?! steps)|^(?:on it|will do|continuing|resuming|carrying on|proceeding|starting|running|checking|working|fixing|looking)\b|(?::|\.\.\.|…)$/i;
const SHORTFALL =
  /\b(?:still (?:fail\w*|broken|to do|needs?|left|missing)|not (?:yet )?(?:done|finished|complete|implemented)|(?:have|has|is|are|did)(?:n't| not) (?:yet )?(?:finish|done|complete|pass)\w*|(?:almost|nearly|partly|half) (?:done|finished|complete)|remains? to be|(?<!\b(?:no|nothing) [\w ]{0,20})(?:left to do|remains?(?=\.?$)))\b/i;
const COMPLETION =
  /\b(?:done|complete[d]?|finished|fixed|implemented|resolved|merged|committed|pushed|all set|pass(?:es|ed|ing)?|green|succeed(?:s|ed)|successful(?:ly)?|(?:is|are) now|now works?|nothing (?:more|further|else|left))\b/i;

/** An answer in the form that reminders ask for, such as a line that starts `DONE:`. */
export function markedClosing(words: string): Closing | undefined {
  return MARKED[[...words.matchAll(MARKER)].at(-1)?.[1] ?? ''];
}

export function readClosing(words: string): Closing {
  const marked = markedClosing(words);
  if (marked) return marked;

  const sentences = sentencesOf(words.slice(-CLOSING_CHARS).replaceAll('’', "'"));
  const claimsEnd = sentences.some((sentence) => !sentence.endsWith('?') && COMPLETION.test(sentence));
  const isCourtesy = (sentence: string): boolean =>
    OFFER.test(sentence) || (claimsEnd && OPTIONAL_EXTRA.test(sentence));
  const meant = sentences.filter((sentence) => !isCourtesy(sentence));
  // A question may be followed by a list of the choices.
  const ending = meant.filter((sentence) => !/^(?:[-•*]|\d{1,2}[.)]) [^?]*$/.test(sentence)).slice(-2);
  const last = meant.at(-1) ?? '';

  if (ending.some((sentence) => REQUEST.test(sentence))) return 'asking';
  if (ending.some((sentence, i) => /\?["')*]{0,2}$/.test(sentence) && (i === ending.length - 1 || !claimsEnd)))
    return 'asking';
  if (ending.some((sentence) => WAIT.test(sentence))) return 'paused';
  if (INTENT.test(last) || ending.some((sentence) => SHORTFALL.test(sentence))) return 'unfinished';
  if (claimsEnd) return 'done';
  return ending.some((sentence) => INTENT.test(sentence)) ? 'unfinished' : 'unclear';
}

/** A line break ends a sentence only before a list item or a blank line; anywhere else it may be wrapping. */
function sentencesOf(text: string): string[] {
  return text
    .replace(/[^\S\n]+/g, ' ')
    .split(/(?<=[^\d\s][.!?]|\d[!?]|\w\d\.)\s+|\n ?\n|\n(?= ?(?:[-•*]|\d{1,2}[.)]) )/)
    .map((sentence) => sentence.replace(/\s+/g, ' ').trim())
    .filter(Boolean);
}
