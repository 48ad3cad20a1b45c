import { maskVolatile } from '../../domain/mask.ts';
import { redact, redactLines } from '../../domain/redact.ts';
import { clip } from '../../domain/text.ts';
import type { AgentMemory } from '../memory.ts';

const MAX_LOG_LINES = 100;
export const LINE_CHARS = 200;
export const WORDS_CHARS = 600;
export const TASK_CHARS = 8000;
export const NOTE_CHARS = 2000;
const MAX_SEEN = 300;
/** Redaction looks this far past the cut, so that a secret is not kept because it was cut in half. */
const SECRET_CHARS = 300;

/** Text fit to be stored. */
export function keep(text: string, max: number): string {
  return clip(redact(text.slice(0, max + SECRET_CHARS)), max);
}

export function keepLines(lines: readonly string[]): string[] {
  const cut = lines.slice(-MAX_LOG_LINES).map((line) => line.slice(0, LINE_CHARS + SECRET_CHARS));
  return redactLines(cut).map((line) => clip(line, LINE_CHARS));
}

export function appendLog(memory: AgentMemory, lines: readonly string[]): void {
  if (lines.length > 0) memory.logLines = [...memory.logLines, ...keepLines(lines)].slice(-MAX_LOG_LINES);
}

/** A digest that ignores wrapping and whatever changes by itself. */
export function contentKey(text: string): number {
  return unwrappedHash(maskVolatile(text));
}

/** FNV-1a of all but the white space, which is many times faster to skip than to take out. */
export function unwrappedHash(text: string): number {
  let value = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code > 32) value = Math.imul(value ^ code, 0x01000193);
  }
  return value >>> 0;
}

/** Notes that the content has been seen, and says whether it is new. */
export function learn({ output: { seen } }: AgentMemory, key: number): boolean {
  const index = seen.indexOf(key);
  if (index >= 0) seen.splice(index, 1);
  if (seen.push(key) > MAX_SEEN) seen.shift();
  return index < 0;
}
