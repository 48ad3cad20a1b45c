import xterm, { type IBufferLine, type Terminal } from '@xterm/headless';
import type { Screen } from '../../../src/domain/observation.ts';
import { ignoreHugeCounts, type TerminalSize } from '../../../src/reading/terminal/render.ts';
import type { Journal } from '../journal.ts';
import { recordLog } from '../log.ts';
import { statFile } from '../system/files.ts';
import { type Position, readTail } from '../system/tail.ts';

/** Of a larger burst only the end is kept, which is all that the journal has room for. */
const MAX_BURST_BYTES = 1024 * 1024;
/** No slice can scroll more lines off than it has bytes, so a scrollback of this size loses none. */
const SLICE_BYTES = 8192;
const MAX_ESCAPE_BYTES = 512;
const BROKER_SIZE: TerminalSize = { cols: 80, rows: 24 };
const ERASE_SCROLLBACK = '\x1b[3J';
const UNFINISHED =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are the bytes of a terminal's escape sequences
  /(?:\x1b(?:\[[ -?]*|[\]P_^][^\x07\x1b]*\x1b?|[ -/]*)|[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})$/;

/** Enough to carry on after the host's restart. */
interface Saved {
  position?: Position;
  size: TerminalSize;
  /** What draws the screen as it stood. */
  redraw: string;
  /** The start of a line whose end is still on screen. */
  carried: string;
}

/** Leaves out an escape sequence or a character of which only the first bytes have been written. */
function wholeSequences(bytes: Buffer): number {
  return bytes.length - (UNFINISHED.exec(bytes.subarray(-MAX_ESCAPE_BYTES).toString('latin1'))?.[0].length ?? 0);
}

/** Turns a file of raw terminal output into an agent's log lines. */
export class TerminalLog {
  readonly #journal: Journal;
  readonly #agent: string;
  #terminal: Terminal | undefined;
  #size: TerminalSize | undefined;

  constructor(journal: Journal, agent: string) {
    this.#journal = journal;
    this.#agent = agent;
  }

  async read(path: string, ending: boolean): Promise<void> {
    const saved = this.#journal.recall<Saved>('log', this.#agent) ?? { size: BROKER_SIZE, redraw: '', carried: '' };
    const { bytes, position } = readBurst(path, saved.position);
    if (bytes.length === 0 && !ending) return;

    const size = this.#size ?? saved.size;
    const terminal = await this.#open(size, saved.redraw);
    const finished: string[] = [];
    let { carried } = saved;
    for (let at = 0, end = 0; at < bytes.length; at = end) {
      end = at + wholeSequences(bytes.subarray(at, at + SLICE_BYTES));
      if (end === at) end = bytes.length;
      await write(terminal, bytes.subarray(at, end));
      const scrolled = readLines(terminal, 0, terminal.buffer.active.baseY, carried);
      finished.push(...scrolled.lines);
      carried = scrolled.carried;
      await write(terminal, ERASE_SCROLLBACK);
    }

    const live = readLines(terminal, 0, size.rows, carried).lines;
    const next = ending ? { redraw: '', carried: '' } : { redraw: redrawOf(terminal), carried };
    this.#journal.atomically(() => {
      const [done, showing] = ending ? [finished.concat(live), []] : [finished, live];
      recordLog(this.#journal, this.#agent, done, showing, statFile(path)?.mtimeMs);
      this.#journal.bookmark('log', { position, size, ...next } satisfies Saved, this.#agent);
    });
    if (ending) this.dispose();
  }

  /** The broker's snapshot drops the dim style, which alone tells a suggested prompt from a person's draft. */
  withDimStyle(snapshot: Screen): Screen {
    this.#size = { cols: snapshot.cols, rows: snapshot.lines.length };
    const buffer = this.#terminal?.buffer.active;
    const dim = snapshot.lines.flatMap((text, row) => {
      const line = buffer?.getLine(row);
      return line?.translateToString(true).trimEnd() === text ? dimStretches(line, row) : [];
    });
    return dim.length > 0 ? { ...snapshot, dim } : snapshot;
  }

  dispose(): void {
    this.#terminal?.dispose();
    this.#terminal = undefined;
  }

  async #open(size: TerminalSize, redraw: string): Promise<Terminal> {
    if (!this.#terminal) {
      const options = { ...size, scrollback: SLICE_BYTES, allowProposedApi: true, logLevel: 'off' } as const;
      this.#terminal = new xterm.Terminal(options);
      ignoreHugeCounts(this.#terminal);
      await write(this.#terminal, redraw);
    }
    this.#terminal.resize(size.cols, size.rows);
    return this.#terminal;
  }
}

function readBurst(path: string, from: Position | undefined): { bytes: Buffer; position: Position | undefined } {
  let [bytes, position] = [Buffer.alloc(0), from];
  for (let more = true; more; ) {
    const tail = readTail(path, position, wholeSequences);
    if (!tail) break;
    bytes = Buffer.concat([bytes, tail.bytes]).subarray(-MAX_BURST_BYTES);
    ({ position, more } = tail);
  }
  return { bytes, position };
}

function write(terminal: Terminal, data: string | Uint8Array): Promise<void> {
  return new Promise((resolve) => terminal.write(data, resolve));
}

/** Rows joined into the lines that were printed. `carried` is a line that goes on past the last row. */
function readLines(terminal: Terminal, from: number, to: number, start: string): { lines: string[]; carried: string } {
  const buffer = terminal.buffer.active;
  const lines: string[] = [];
  let carried = start;
  for (let row = from; row < to; row++) {
    const goesOn = row + 1 < buffer.length && buffer.getLine(row + 1)?.isWrapped;
    carried = (carried + (buffer.getLine(row)?.translateToString(true) ?? '')).slice(0, SLICE_BYTES);
    if (goesOn) continue;
    lines.push(carried);
    carried = '';
  }
  return { lines, carried };
}

function dimStretches(line: IBufferLine, row: number): NonNullable<Screen['dim']> {
  const indexAt = (column: number): number => line.translateToString(false, 0, column).length;
  const dimColumns = Array.from({ length: line.length }, (_, column) => (line.getCell(column)?.isDim() ? 'd' : ' '));
  return [...dimColumns.join('').matchAll(/d+/g)].map((run) => [
    row,
    indexAt(run.index),
    indexAt(run.index + run[0].length),
  ]);
}

function redrawOf(terminal: Terminal): string {
  const { type, cursorX, cursorY } = terminal.buffer.active;
  const text = readLines(terminal, 0, terminal.rows, '').lines.join('\r\n');
  return `${type === 'alternate' ? '\x1b[?1049h' : ''}${text}\x1b[${cursorY + 1};${cursorX + 1}H`;
}
