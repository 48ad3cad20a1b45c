import type { Observation, Screen } from '../../domain/observation.ts';
import { hash } from '../../domain/text.ts';
import { printable } from '../../reading/logs/line.ts';
import { readPlain } from '../../reading/logs/read-plain.ts';
import { parseResetTime } from '../../reading/reset-time.ts';
import type { Signs } from '../../reading/signs.ts';
import { readCli } from '../../reading/terminal/read-cli.ts';
import { MAX_ROW_CHARS, MAX_ROWS, mendWords, unwrap } from '../../reading/terminal/rows.ts';
import type { AgentMemory, OutputMemory } from '../memory.ts';
import { type ScreenContext, takeCliScreen } from './cli-screen.ts';
import { noteContextLeft } from './context.ts';
import { appendLog, keep, keepLines, LINE_CHARS, WORDS_CHARS } from './keep.ts';
import { takePlainLines, takeScrolledLines } from './plain-lines.ts';

const MAX_KEPT_ROWS = 50;
const MAX_NEW_LINES = 400;

/** Takes in whichever of a screen and a log the observation has. */
export function takeOutput(memory: AgentMemory, observation: Observation, context: ScreenContext): void {
  const { output } = memory;
  const screen = observation.screen && {
    ...observation.screen,
    lines: observation.screen.lines.map((row) => row.slice(0, MAX_ROW_CHARS)),
  };
  const newLogLines = observation.newLogLines?.slice(-MAX_NEW_LINES).map(printable) ?? [];
  const rows = screen?.lines ?? observation.logTail?.slice(-MAX_ROWS).map(printable);
  if (!rows && newLogLines.length === 0) return;
  const digest = rows && hash(`${rows.join('\n')}${screen?.cursor?.row},${screen?.cursor?.col},${screen?.dim?.length}`);
  if (rows ? digest === output.digest : memory.screen) {
    // Beside a screen that stands still, new lines have scrolled off it, or are the last output of a process that has died.
    if (newLogLines.length === 0) return;
    if (observation.process !== 'running') takeLastOutput(memory, newLogLines);
    // A known CLI's rows are its frame as much as its conversation, which is read from the screen.
    else if (!output.framedBy) takeScrolledLines(memory, readPlain(newLogLines, false, context.sent), context.now);
    return;
  }
  output.digest = digest;

  const { lastProgressAt } = memory;
  const { source: previous, framedBy } = output;
  const source = read(memory, { screen, rows, newLogLines }, context);
  output.source = source ?? previous;
  // A first sighting is not progress, and nor is the change from a CLI's frame to whatever replaces it.
  if (source !== previous) memory.lastProgressAt = lastProgressAt;
  if ((source && !previous) || output.framedBy !== framedBy) {
    memory.stirredAt = context.now;
    output.stalledAtFirstSight = isStalled(output.signs, context);
  }
  if (screen) {
    const lines = source === 'cli' ? mendWords(screen.lines, screen.cols) : unwrap(screen.lines, screen.cols);
    memory.screen = keepLines(lines.filter((line, i) => line || (lines[i - 1] && lines[i + 1])).slice(-MAX_KEPT_ROWS));
  }
}

function read(
  memory: AgentMemory,
  { screen, rows, newLogLines }: { screen?: Screen; rows?: string[]; newLogLines: string[] },
  context: ScreenContext,
): OutputMemory['source'] {
  const { output } = memory;
  // A server with only a log route may be serving a terminal's rows through it.
  const terminal = screen ?? (rows && { cols: 0, lines: rows });
  const view = terminal && readCli(terminal, output.framedBy ?? memory.cli, context.sent);
  if (view && (screen || !view.signs.dialog || output.framedBy)) {
    // What came before the frame was the shell, or the CLI starting up.
    if (!output.framedBy && output.source) memory.lastActivity = undefined;
    takeCliScreen(memory, view, context);
    output.framedBy = view.signs.cli;
    if (view.signs.atPrompt && view.signs.contextPercentLeft === undefined) memory.context = undefined;
    noteContextLeft(memory, view.signs.contextPercentLeft);
    takeSigns(memory, view.signs, context.now);
    return 'cli';
  }

  const lines = screen ? unwrap([...newLogLines, ...screen.lines], screen.cols).map(printable) : (rows ?? newLogLines);
  const plain = readPlain(lines.slice(-MAX_NEW_LINES), screen !== undefined && isOnLastLine(screen), context.sent);
  if (screen && isPager(screen)) plain.signs.dialog ??= { kind: 'permission', text: lines.findLast(Boolean) ?? '' };
  // Behind a known CLI's frame there is only a shell, a pager or a redraw, and none of them is the agent's work.
  if (!output.framedBy) takePlainLines(memory, plain, rows !== undefined, context.now);
  const blank = lines.every((line) => !line.trim());
  // A program clears the screen as it starts, and may take a while to draw on it.
  const starting = blank && output.signs.command !== undefined && !output.framedBy;
  if (!blank || (rows && !starting)) takeSigns(memory, plain.signs, context.now);
  return blank ? undefined : screen ? 'screen' : 'log';
}

function takeLastOutput(memory: AgentMemory, lines: string[]): void {
  const known = new Set(memory.logLines);
  memory.output.signs.cli = undefined;
  memory.screen = keepLines(lines.filter(Boolean).slice(-MAX_KEPT_ROWS));
  appendLog(
    memory,
    memory.screen.filter((line) => !known.has(line)),
  );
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

/** A spinner that has run past the deadline at under a token a second. */
function isStalled({ busy, tokens, turnMs = 0, command }: Signs, { thresholds }: ScreenContext): boolean {
  return busy && !command && tokens !== undefined && turnMs >= thresholds.hungThreshold && tokens * 1000 < turnMs;
}

function takeSigns(memory: AgentMemory, signs: Signs, now: number): void {
  const { output } = memory;
  const before = output.signs;
  const { dialog, failure, draft, command } = signs;
  if (dialog)
    dialog.text = keepLines(dialog.text.split('\n'))
      .join('\n')
      .slice(-2 * WORDS_CHARS);
  if (failure) failure.text = keep(failure.text, WORDS_CHARS);
  if (command)
    signs.command = { action: keep(command.action, LINE_CHARS), asks: command.asks && keep(command.asks, LINE_CHARS) };
  if (draft) {
    draft.text = keep(draft.text, LINE_CHARS);
    const unchanged = draft.text === before.draft?.text;
    // A person has only moved the cursor to the start of what they typed.
    if (unchanged && before.draft?.whose === 'person') draft.whose = 'person';
    if (!unchanged) output.draftSince = now;
    if (!unchanged && draft.whose === 'person') memory.stirredAt = now;
  }

  if (!failure) output.failureSince = undefined;
  else if (!before.failure) output.failureSince = now;
  // "Resets 3pm" is read once: read again at 3:30 it would mean tomorrow.
  const limit = failure?.text ?? dialog?.text;
  if (limit !== (before.failure?.text ?? before.dialog?.text))
    output.resetAt = limit ? parseResetTime(limit, now, output.source === undefined) : undefined;

  if (signs.tokens !== undefined && signs.tokens !== output.tokens) {
    output.tokens = signs.tokens;
    memory.activeAt = now;
  }
  if (signs.busy && (!before.busy || (before.failure && !failure))) memory.activeAt = now;
  output.signs = signs;
}
