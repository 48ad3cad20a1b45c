import { type TerminalSize, TerminalStream } from '../../src/reading/terminal/render.ts';
import { type Recording, type Sample, UNDATED } from './recording.ts';

/** A move to a row and column, up, or to a column. A log with colours or a progress bar has few of them or none. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: cursor moves start with Escape
const MOVE = /\x1b\[(?:(\d{1,3});(\d{1,3})H|\d{0,3}A|([2-9]|\d{2,3})G)/g;
const MIN_MOVES = 20;
const SCRIPT_HEADER = /^Script started .*COLUMNS="(\d+)" LINES="(\d+)".*\n/;
const SCRIPT_FOOTER = /\nScript done on .*\s*$/;
const SAMPLES = 100;

/** The bytes that a program drew a terminal with, as `script` saves them. Undefined if the text is something else. */
export function readRaw(text: string): Recording | undefined {
  const moves = [...text.slice(0, 1e6).matchAll(MOVE)];
  if (moves.length < MIN_MOVES) return undefined;
  const [header = '', cols, rows] = SCRIPT_HEADER.exec(text) ?? [];
  const size = header ? { cols: Number(cols), rows: Number(rows) } : sizeReached(text, moves);
  return {
    startedAt: UNDATED,
    timed: false,
    samples: () => play(text.slice(header.length).replace(SCRIPT_FOOTER, ''), size),
  };
}

/** With no size given, the terminal was as large as what was drawn on it. */
function sizeReached(text: string, moves: RegExpExecArray[]): TerminalSize {
  const size = { cols: 80, rows: 24 };
  for (const [rule] of text.slice(0, 1e6).matchAll(/[─▀▄]{80,}/g)) size.cols = Math.max(size.cols, rule.length);
  for (const [, row = 0, col = 0, onlyCol = 0] of moves) {
    size.rows = Math.max(size.rows, Number(row));
    size.cols = Math.max(size.cols, Number(col), Number(onlyCol));
  }
  return size;
}

async function* play(text: string, size: TerminalSize): AsyncGenerator<Sample> {
  const terminal = new TerminalStream(size);
  const length = Math.max(size.cols * size.rows, Math.ceil(text.length / SAMPLES));
  try {
    for (let at = 0; at * length < text.length; at++) {
      await terminal.write(text.slice(at * length, (at + 1) * length));
      yield { at, seen: { screen: terminal.screen() } };
    }
  } finally {
    terminal.dispose();
  }
}
