import xterm, { type IBufferCell, type IBufferLine, type Terminal } from '@xterm/headless';
import type { Screen } from '../../domain/observation.ts';

export interface TerminalSize {
  cols: number;
  rows: number;
}

/** A larger terminal is rendered at this size, so that a made-up size cannot use up memory. */
const MAX_SIDE = 1000;

type Stretch = [row: number, start: number, end: number];

/** A terminal emulator that is fed raw bytes and read as a screen. */
export class TerminalStream {
  readonly #terminal: Terminal;

  constructor(size: TerminalSize) {
    this.#terminal = new xterm.Terminal({ ...bounded(size), scrollback: 0, allowProposedApi: true, logLevel: 'off' });
    ignoreHugeCounts(this.#terminal);
  }

  write(bytes: string | Uint8Array): Promise<void> {
    return new Promise((resolve) => this.#terminal.write(bytes, resolve));
  }

  resize(size: TerminalSize): void {
    const { cols, rows } = bounded(size);
    this.#terminal.resize(cols, rows);
  }

  screen(): Screen {
    const { cols, rows } = this.#terminal;
    const buffer = this.#terminal.buffer.active;
    const styles = { dim: [], inverse: [] };
    const cell = buffer.getNullCell();
    const lines = Array.from({ length: rows }, (_, row) => {
      const line = buffer.getLine(buffer.baseY + row);
      return line ? readRow(line, row, cell, styles) : '';
    });
    return { cols, lines, ...styles, cursor: { row: buffer.cursorY, col: buffer.cursorX } };
  }

  dispose(): void {
    this.#terminal.dispose();
  }
}

export async function renderScreen(bytes: string | Uint8Array, size: TerminalSize): Promise<Screen> {
  const stream = new TerminalStream(size);
  try {
    await stream.write(bytes);
    return stream.screen();
  } finally {
    stream.dispose();
  }
}

/** xterm takes these steps one at a time, so a dozen bytes with a count in the billions would hold it for an hour. */
export function ignoreHugeCounts(terminal: Terminal): void {
  for (const final of 'LMSTIZb') terminal.parser.registerCsiHandler({ final }, ([count]) => Number(count) > MAX_SIDE);
}

/** Such a screen could hide a dialog. A broker started in a terminal of no size gives its agents 1 by 1. */
export function isTooSmall({ cols, rows }: TerminalSize): boolean {
  return cols < 20 || rows < 5;
}

function bounded({ cols, rows }: TerminalSize): TerminalSize {
  const side = (value: number): number => Math.min(MAX_SIDE, Math.max(2, Math.floor(value) || 2));
  return { cols: side(cols), rows: side(rows) };
}

function readRow(
  line: IBufferLine,
  row: number,
  cell: IBufferCell,
  styles: { dim: Stretch[]; inverse: Stretch[] },
): string {
  let text = '';
  for (let column = 0; column < line.length; column++) {
    line.getCell(column, cell);
    if (cell.getWidth() === 0) continue;
    const start = text.length;
    text += cell.getChars() || ' ';
    if (cell.isDim()) extend(styles.dim, row, start, text.length);
    if (cell.isInverse()) extend(styles.inverse, row, start, text.length);
  }
  return text.trimEnd();
}

function extend(stretches: Stretch[], row: number, start: number, end: number): void {
  const last = stretches.at(-1);
  if (last && last[0] === row && last[2] === start) last[2] = end;
  else stretches.push([row, start, end]);
}
