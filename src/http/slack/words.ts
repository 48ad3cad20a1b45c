import { SOFT_HYPHEN } from '../../notify/slack/blocks.ts';
import { Rejection } from './request.ts';

const MAX_COMMAND_CHARS = 4000;

const DECODED: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>' };
/** Phones type curly quotes, and a name copied from code formatting keeps its backticks. */
const WORD = /["“”„`]([^"“”„`]+)["“”„`](?!\S)|['‘]([^'‘’]+)['’](?!\S)|\S+/g;

export interface Word {
  /** Without its quotes. */
  text: string;
  /** The command from this word on, as it was typed. */
  onward: string;
}

export function splitWords(command: string): Word[] {
  if (command.length > MAX_COMMAND_CHARS)
    throw new Rejection(`A command holds at most ${MAX_COMMAND_CHARS} characters.`);
  const text = command
    .replaceAll(SOFT_HYPHEN, '')
    .replace(/&(amp|lt|gt);/g, (entity) => DECODED[entity] ?? entity)
    .trim();
  return [...text.matchAll(WORD)].map((match) => ({
    text: match[1] ?? match[2] ?? match[0],
    onward: text.slice(match.index),
  }));
}

/** The remaining words as free text. */
export function textOf([first, second]: Word[]): string | undefined {
  return second ? first?.onward : first?.text;
}

export function joinWords(words: Word[]): string {
  return words.map((word) => word.text).join(' ');
}
