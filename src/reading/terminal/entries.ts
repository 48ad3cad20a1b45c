import type { ToolKind } from '../../domain/observation.ts';
import type { CliProfile, EntryKind } from './profile.ts';
import { RULE } from './rows.ts';

/** One item of the conversation on a CLI's screen. */
export interface Entry {
  kind: EntryKind;
  /** The words, or a call's action. */
  text: string;
  /** What a call printed, as far as the screen shows it. */
  output: string;
  running?: boolean;
  /** Where the profile knows the call by its name. */
  tool?: ToolKind;
  /** The screen says that the call failed. */
  failed?: boolean;
  /** How many calls the CLI has folded into this row, of which it names the last. */
  folded?: number;
  /** Its start has scrolled off the top. */
  cut?: boolean;
  /** A prompt that the CLI holds until the current step is over. */
  queued?: boolean;
}

interface Block {
  kind: EntryKind;
  head: string;
  rows: string[];
  cut?: boolean;
}

const FOLDED = /^(\d{1,6}) tool calls · /;
const FAILED = / \(exit [1-9]\d{0,2}\)$| · \d+ failed$/;
const FAILED_OUTPUT = /^(?:Error\b|Couldn't |Failed to )/;
const OUTPUT_CHROME =
  /^(?:… )?\+\d+ lines?\b|^\(ctrl\+b |^\((?:\d+[hms] ?)+(?: · timeout.*)?\)$|^(?:Running|Waiting)…$|^Click to expand$/;

export function readEntries(rows: readonly string[], profile: CliProfile): Entry[] {
  const welcome = rows.findLastIndex((row) => profile.welcome.test(row));
  const blocks = splitBlocks(rows.slice(welcome + 1), profile).filter(({ cut }) => !cut || welcome < 0);
  return blocks
    .map((block) => {
      if (block.kind === 'call' || block.kind === 'summary') return readCall(block, profile);
      const text = [block.head, ...block.rows.slice(1).map((row) => row.trim())].join('\n').trim();
      return { kind: block.kind, text, output: '', cut: block.cut };
    })
    .filter(markQueued);
}

function markQueued(entry: Entry, index: number, entries: Entry[]): boolean {
  const previous = entries[index - 1];
  if (entry.kind !== 'notice' || !entry.text.startsWith('Queued') || previous?.kind !== 'prompt') return true;
  previous.queued = true;
  return false;
}

function splitBlocks(rows: readonly string[], profile: CliProfile): Block[] {
  const blocks: Block[] = [];
  for (const [index, row] of rows.entries()) {
    const current = blocks.at(-1);
    const head = row ? headOf(row, profile) : undefined;
    if (head?.kind !== 'compaction' && head?.kind !== 'turn_end' && RULE.test(row)) continue;
    if (profile.chrome.test(row)) continue;

    if (head?.kind === 'notice' && current && takesOutput(current, row, profile)) current.rows.push(row);
    else if (head?.kind === 'notice' && current && isLiveCall(current, head.text)) splitLiveCall(blocks, current, row);
    else if (head && !isProse(head.kind, row, rows[index - 1], current)) {
      const pinned = profile.pins === 'call' && head.kind === 'call' && index <= 1;
      blocks.push({ kind: head.kind, head: head.text, rows: [row], cut: pinned || undefined });
    } else if (current && !(profile.pins === 'prompt' && blocks.length === 1 && isPinned(current, rows, index))) {
      current.rows.push(row);
    } else if (row) {
      // A reply's later rows are set in a little. Any other is the rest of a call's output, or the shell's.
      blocks.push({ kind: /^ {1,3}\S/.test(row) ? 'say' : 'notice', head: row.trim(), rows: [row], cut: true });
    }
  }
  return blocks;
}

function headOf(row: string, profile: CliProfile): { kind: EntryKind; text: string } | undefined {
  for (const [kind, pattern] of profile.heads) {
    const match = pattern.exec(row);
    if (match) return { kind, text: match[1] ?? '' };
  }
  return undefined;
}

/** An indented row in the middle of a paragraph, or a list item, that only looks like a call. */
function isProse(kind: EntryKind, row: string, previous: string | undefined, current: Block | undefined): boolean {
  if (current?.kind !== 'say' && current?.kind !== 'prompt') return false;
  return (
    (kind === 'call' || kind === 'summary') &&
    /^ {2}[A-Za-z-]/.test(row) &&
    Boolean(previous) &&
    !RULE.test(previous ?? '')
  );
}

/** A call has one output mark. A second is the CLI speaking. */
function takesOutput(block: Block, row: string, { outputMark }: CliProfile): boolean {
  return block.kind === 'call' && Boolean(outputMark?.test(row)) && !block.rows.some((each) => outputMark?.test(each));
}

/** A call under way may be drawn as a line of description with its command or file under it. */
function isLiveCall(block: Block, text: string): boolean {
  return /^(?:\$ |\S+$)/.test(text) && block.rows.at(-1) !== '' && (block.kind === 'say' || block.rows.includes(''));
}

function splitLiveCall(blocks: Block[], block: Block, row: string): void {
  const description = block.rows.pop() ?? '';
  if (block.rows.length === 0) blocks.pop();
  blocks.push({ kind: 'summary', head: row.replace(/^\W+(?:\$ )?/, ''), rows: [description, row] });
}

function isPinned(block: Block, rows: readonly string[], index: number): boolean {
  return block.kind === 'prompt' && block.rows[0] === rows[0] && Boolean(rows[index]) && !rows[index - 1];
}

function readCall({ kind, head, rows, cut }: Block, profile: CliProfile): Entry {
  const mark = rows.findIndex((row) => profile.outputMark?.test(row));
  const body = kind === 'summary' ? [] : rows.slice(Math.max(1, mark));
  const output = body
    .map((row) => (profile.outputMark ? row.replace(profile.outputMark, '') : row).trim())
    .filter((row) => row && !OUTPUT_CHROME.test(row))
    .join('\n');
  const wrapped = kind === 'call' ? rows.slice(1, Math.max(1, mark)) : [];
  const action = [head, ...wrapped].join(' ').replace(/ {2,}/g, ' ').trim();
  return {
    kind,
    text: action.replace(FOLDED, ''),
    output,
    cut,
    tool: profile.tools?.find(([, pattern]) => pattern.test(action))?.[0],
    running: rows.some((row) => profile.running.test(row)),
    failed:
      FAILED.test(action) ||
      (output ? FAILED_OUTPUT.test(output) : profile.showsResult?.test(rows[0] ?? '')) ||
      undefined,
    folded: Number(FOLDED.exec(action)?.[1]) || undefined,
  };
}
