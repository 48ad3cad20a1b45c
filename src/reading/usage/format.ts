import type { Gauge, Tokens } from '../../domain/usage.ts';
import { type Fields, numberOf } from '../events/json.ts';

/** One request to a model, as a transcript tells it. It may be told again, with the same or larger counts. */
export interface ModelRequest {
  /** The same in every copy, in any file, and different for any other request. */
  id: string;
  at: number;
  model: string;
  tokens: Tokens;
  /** The CLI's own figure, for a model that the price list lacks. */
  costUsd?: number;
  /** The conversation's size in tokens after it. Absent for a subagent's. */
  context?: { used: number; window?: number };
  limits?: Gauge[];
}

/** Where a CLI's transcript tells of tokens. */
export interface UsageFormat {
  /** A glob for all its past transcripts, under the CLI's own folder. */
  files?: string;
  /** Lines that do not match are not parsed. */
  clue: RegExp;
  /** `line` may be a whole export. `memo` is plain JSON, kept from one line of a file to the next. */
  read(line: Fields, memo: Fields): ModelRequest[];
}

/** Anything but a count reads as none. */
export function countOf(value: unknown): number {
  const count = numberOf(value) ?? 0;
  return Number.isSafeInteger(count) && count > 0 ? count : 0;
}
