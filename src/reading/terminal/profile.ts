import type { ToolKind } from '../../domain/observation.ts';

export type EntryKind =
  | 'prompt'
  | 'say'
  | 'call'
  /** A line that counts calls without naming them. */
  | 'summary'
  /** The CLI's error channel. */
  | 'error'
  /** The CLI's other remarks, some of which are errors. */
  | 'notice'
  | 'question'
  | 'interrupted'
  | 'compaction'
  | 'turn_end';

/** How one agent CLI draws its screen. Patterns are tried on one row at a time. */
export interface CliProfile {
  name: string;
  /** Rewrites rows so that the patterns below can read them. Rows keep their places, and the input box its columns. */
  prepare?: (rows: string[]) => string[];
  /** Tells this CLI's screen from another program's. */
  signature: RegExp;
  /** Shown in a vim mode while Escape would only leave that mode, and interrupt nothing. */
  insertMode?: string;
  /** In the welcome text, which ends at the first entry below it. */
  welcome: RegExp;
  /** The first row of the input box, up to where its text starts. */
  input: RegExp;
  /** The input box always has a rule above it and below it. */
  ruled?: boolean;
  /** What an empty box shows, for screens without styles and for CLIs that do not dim it. */
  placeholder: RegExp;
  /** The spinner's row, above the input box. */
  spinner?: RegExp;
  /** The same row where the edge of the screen has cut off its timer. */
  cutSpinner?: RegExp;
  /** The heading of the messages that wait for the current step, where they are drawn under the spinner. */
  queue?: RegExp;
  /** In the footer while a turn is under way. */
  busyHint: RegExp;
  /** What it shows when one Escape has only asked for another. */
  escapeAgain?: string;
  /** What it shows when it takes two Escapes, too close together for a look between them. */
  escapeTwice?: string;
  /** In the spinner's row or the footer while the API is being retried. */
  retrying: RegExp;
  /** Rows that are no part of the conversation. */
  chrome: RegExp;
  /** Rows that start an entry, first match first. The first group is its text. */
  heads: [EntryKind, RegExp][];
  /** The kinds of the calls whose text does not give them away. */
  tools?: [ToolKind, RegExp][];
  /** In the footer or a turn's last row, while work goes on behind the prompt. */
  background?: ['agent' | 'shell', RegExp][];
  /** The mark before a call's output. */
  outputMark?: RegExp;
  /** In the rows of a call that is still running. */
  running: RegExp;
  /** The first row of a call that always shows something when it succeeds. */
  showsResult?: RegExp;
  /** The kind of first row that stays at the top of the screen while what is under it scrolls. */
  pins?: 'prompt' | 'call';
  /** Its token count moves once a step, not while a reply streams. */
  countsPerStep?: boolean;
  /** Tokens of the context window that the CLI keeps back for a reply, and still counts as unused. */
  reservedTokens?: number;
}
