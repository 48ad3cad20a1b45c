import { MESSAGE_MARK } from '../domain/observation.ts';
import { redact } from '../domain/redact.ts';
import { clip, hash, oneLine } from '../domain/text.ts';

/** Under the length at which most CLIs fold typed text into a "pasted text" chip. */
export const MESSAGE_LENGTH = 700;
/** Of a handoff as history, alerts and pages keep it. The agent gets it whole. */
export const STORED_HANDOFF_LENGTH = 11_000;

const REF_LETTERS = 'bcdfghjkmpqrtvwxz';
const REF_LENGTH = 5;

/** The room left for a message's body. */
export const BODY_LENGTH = MESSAGE_LENGTH - `${MESSAGE_MARK}  (ref )`.length - REF_LENGTH;

export function refFor(actionId: string): string {
  const value = hash(actionId);
  const letter = (place: number): string =>
    REF_LETTERS.charAt(Math.floor(value / REF_LETTERS.length ** place) % REF_LETTERS.length);
  return Array.from({ length: REF_LENGTH }, (_, place) => letter(place)).join('');
}

/** One line. A mention of "@file" would make a CLI open its file picker or attach the file, so the sign is set apart. */
export function plainLine(text: string): string {
  return oneLine(redact(text)).replace(/(^|\s)@(?=\S)/g, '$1@ ');
}

/** It starts with our mark, so that no CLI takes it for a command. */
export function mark(text: string, ref: string): string {
  return `${MESSAGE_MARK} ${text} (ref ${ref})`;
}

/** One bounded, marked line. */
export function seal(body: string, ref: string): string {
  return mark(clip(plainLine(body), BODY_LENGTH), ref);
}

/** An agent's or a user's text, set off as a quotation. */
export function quote(text: string, max: number): string {
  return `"${clip(oneLine(text), max)}"`;
}

/** At most `max` long. The middle goes, since a long text tends to end with what matters, and the cut is owned up to. */
export function abridge(text: string, max: number): string {
  if (text.length <= max) return text;
  const note = (count: number): string => ` [${count} characters left out] `;
  const half = Math.floor((max - note(text.length).length) / 2);
  return `${text.slice(0, half)}${note(text.length - 2 * half)}${text.slice(-half)}`.toWellFormed();
}

/** As many of the sentences as fit, in order. One that is too long is left out whole. */
export function fit(sentences: (string | false | undefined)[], max: number): string {
  let text = '';
  for (const sentence of sentences) {
    if (sentence && text.length + sentence.length < max) text += text ? ` ${sentence}` : sentence;
  }
  return text;
}
