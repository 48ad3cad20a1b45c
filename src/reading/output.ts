import type { Observation, Screen, SentMessage } from '../domain/observation.ts';
import { hash } from '../domain/text.ts';
import { keep, keepLines, LINE_CHARS, WORDS_CHARS } from './keep.ts';
import { plainEvents, scrolledEvents } from './logs/events.ts';
import { printable } from './logs/line.ts';
import { readPlain } from './logs/read-plain.ts';
import type { OutputEvent, Signs } from './signs.ts';
import { screenEvents } from './terminal/events.ts';
import { readCli } from './terminal/read-cli.ts';
import { MAX_ROW_CHARS, MAX_ROWS, mendWords, unwrap } from './terminal/rows.ts';

const MAX_KEPT_ROWS = 50;
const MAX_NEW_LINES = 400;

/** Where the reading of a screen or a log has got to, so that the next read gives only what is new. */
export interface OutputCursor {
  /** The known CLI whose frame this process has shown. */
  framedBy?: string;
  /** Of the last read, so that an unchanged one costs nothing. */
  digest?: number;
  hasScreen?: boolean;
  /** Digests of the entries or lines of the last read, by which the next is joined on. */
  window: number[];
  /** A digest of the end of the conversation, and the spinner's last token count. Either moving is a sign of life. */
  tail?: number;
  tokens?: number;
  lastCallAt?: number;
  /** The latest call without output, and digests of those before it. */
  hidden?: NonNullable<Signs['hiddenCall']> & { keys: number[] };
  /** The row of folded calls last counted. */
  folded?: { key: number; count: number };
}

export function newCursor(): OutputCursor {
  return { window: [] };
}

export interface ReadContext {
  now: number;
  sent: readonly SentMessage[];
  /** The CLI that the agent is thought to run, and what the last read showed. */
  cli?: string;
  before: Signs;
}

/** What is new in a screen or a log. */
export interface Output {
  /** Absent where nothing has been printed, or the lines are only the past of a screen that stands still. */
  source?: 'screen' | 'output';
  events: OutputEvent[];
  signs?: Signs;
  /** The screen's rows, fit to be stored. */
  rows?: string[];
}

/** Reads whichever of a screen and a log the observation has, and moves `cursor` on. */
export function readOutput(cursor: OutputCursor, observation: Observation, context: ReadContext): Output {
  const screen = observation.screen && {
    ...observation.screen,
    lines: observation.screen.lines.map((row) => row.slice(0, MAX_ROW_CHARS)),
  };
  const newLines = observation.newLogLines?.slice(-MAX_NEW_LINES).map(printable) ?? [];
  const rows = screen?.lines ?? observation.logTail?.slice(-MAX_ROWS).map(printable);
  if (!rows && newLines.length === 0) return { events: [] };
  const digest = rows && hash(`${rows.join('\n')}${screen?.cursor?.row},${screen?.cursor?.col},${screen?.dim?.length}`);
  if (rows ? digest === cursor.digest : cursor.hasScreen) {
    return readBehindScreen(cursor, newLines, observation.process === 'running', context);
  }
  cursor.digest = digest;
  cursor.hasScreen ||= screen !== undefined;

  const output = readFramed(cursor, screen, rows, context) ?? readUnframed(cursor, screen, rows, newLines, context);
  const tokens = output.signs?.tokens ?? cursor.tokens;
  if (tokens !== cursor.tokens) output.events.push({ kind: 'activity' });
  cursor.tokens = tokens;
  output.signs &&= fitToStore(output.signs);
  if (!screen) return output;
  const lines = (output.source === 'screen' ? mendWords : unwrap)(screen.lines, screen.cols);
  const kept = lines.filter((line, i) => line || (lines[i - 1] && lines[i + 1]));
  return { ...output, rows: keepLines(kept.slice(-MAX_KEPT_ROWS)) };
}

/** Beside a screen that stands still, new lines have scrolled off it, or are the last words of a process that died. */
function readBehindScreen(cursor: OutputCursor, lines: string[], running: boolean, context: ReadContext): Output {
  // A known CLI's rows are its frame as much as its conversation, which is read from the screen.
  if (lines.length === 0 || (running && cursor.framedBy)) return { events: [] };
  if (running) return { events: scrolledEvents(cursor, readPlain(lines, false, context.sent)) };
  const rows = keepLines(lines.filter(Boolean).slice(-MAX_KEPT_ROWS));
  const unseen = rows.filter((row) => !cursor.window.includes(hash(row)));
  return { events: [{ kind: 'printed', lines: unseen }], signs: { ...context.before, cli: undefined }, rows };
}

function readFramed(
  cursor: OutputCursor,
  screen: Screen | undefined,
  rows: string[] | undefined,
  context: ReadContext,
): Output | undefined {
  // A server with only a log route may be serving a terminal's rows through it.
  const terminal = screen ?? (rows && { cols: 0, lines: rows });
  const view = terminal && readCli(terminal, cursor.framedBy ?? context.cli, context.sent);
  if (!view || (!screen && view.signs.dialog && !cursor.framedBy)) return undefined;
  const read = screenEvents(cursor, view, context);
  cursor.framedBy = view.signs.cli;
  return { source: 'screen', ...read };
}

function readUnframed(
  cursor: OutputCursor,
  screen: Screen | undefined,
  rows: string[] | undefined,
  newLines: string[],
  { sent, before }: ReadContext,
): Output {
  const lines = screen ? unwrap([...newLines, ...screen.lines], screen.cols).map(printable) : (rows ?? newLines);
  const plain = readPlain(lines.slice(-MAX_NEW_LINES), screen !== undefined && isOnLastLine(screen), sent);
  const { signs } = plain;
  if (screen && isPager(screen)) signs.dialog ??= { kind: 'permission', text: lines.findLast(Boolean) ?? '' };
  // Behind a known CLI's frame there is only a shell, a pager or a redraw, and none of them is the agent's work.
  const events = cursor.framedBy ? [] : plainEvents(cursor, plain, rows !== undefined);
  if (lines.some((line) => line.trim())) return { source: 'output', events, signs };
  // A program clears the screen as it starts, and may take a while to draw on it.
  const starting = before.command !== undefined && !cursor.framedBy;
  return { events, signs: rows && !starting ? signs : undefined };
}

function isOnLastLine({ lines, cursor }: Screen): boolean {
  return cursor !== undefined && cursor.row === lines.findLastIndex(Boolean);
}

/** A pager waits at the end of a bottom row drawn in inverse video, whatever that row says. */
function isPager({ lines, cursor, inverse }: Screen): boolean {
  const row = lines.length - 1;
  const isPrompt = ([at, start, end]: number[]): boolean => at === row && start === 0 && end === cursor?.col;
  return cursor?.row === row && inverse?.some(isPrompt) === true;
}

function fitToStore(signs: Signs): Signs {
  const { dialog, failure, draft, command } = signs;
  const dialogText = keepLines(dialog?.text.split('\n') ?? []).join('\n');
  return {
    ...signs,
    dialog: dialog && { ...dialog, text: dialogText.slice(-2 * WORDS_CHARS) },
    failure: failure && { ...failure, text: keep(failure.text, WORDS_CHARS) },
    draft: draft && { ...draft, text: keep(draft.text, LINE_CHARS) },
    command: command && {
      ...command,
      action: keep(command.action, LINE_CHARS),
      asks: command.asks && keep(command.asks, LINE_CHARS),
    },
  };
}
