import { SECOND } from '../../../src/domain/duration.ts';
import { hash } from '../../../src/domain/text.ts';
import type { Journal } from '../journal.ts';
import { liveLines, recordLog } from '../log.ts';
import type { Pane, Tmux } from './tmux-client.ts';

const MAX_HISTORY_LINES = 5000;
/** Long, because a looping agent prints the same stretch again and again. */
const ANCHOR_LINES = 1000;
/** Fewer lines in common than this are taken for chance, unless no more were recorded. */
const MIN_OVERLAP = 3;

/** An anchor is stored at every poll, so its lines are digested in blocks. These are their edges, from the last line up. */
const BLOCK_EDGES = [0, 1, 2, 3, 4, 6, 10, 20, 40, 80, 160, 320, 640, ANCHOR_LINES];

/** How far a pane's history has been recorded: the number of lines, and a digest of each block of the last. */
export interface Anchor {
  count: number;
  blocks: number[];
}

interface Mark extends Anchor {
  /** The pane's process. */
  pid: string;
  /** Digests of the lines after the anchor that were recorded while still on screen, and so may yet change. */
  beyond: number[];
  /** Stored format 1 had a digest for each line in place of `blocks`. */
  digests?: number[];
}

export function anchorAt(lines: string[], count: number): Anchor {
  return { count, blocks: blocksOf(lines.slice(Math.max(0, count - ANCHOR_LINES), count).map(hash)) };
}

function blocksOf(digests: number[]): number[] {
  const whole = BLOCK_EDGES.slice(1).filter((edge) => edge <= digests.length);
  return whole.map((_, block) => digestOf(block, digests.length, (line) => digests[line] ?? 0));
}

function digestOf(block: number, end: number, lineDigest: (line: number) => number): number {
  const [from = 0, to = 0] = BLOCK_EDGES.slice(block);
  let digest = 0;
  for (let back = from; back < to; back++) digest = (Math.imul(digest, 31) + lineDigest(end - 1 - back)) | 0;
  return digest;
}

/** How many of the lines were recorded before. tmux drops old lines from the top, so the anchor can only move up. */
export function recordedCount(lines: string[], { count, blocks }: Anchor): number {
  const digests: number[] = [];
  const lineDigest = (line: number): number => (digests[line] ??= hash(lines[line] ?? ''));
  for (let end = Math.min(count, lines.length); end >= Math.min(MIN_OVERLAP, count); end--) {
    // The top line may have lost its start, if it was wrapped.
    const isCut = (block: number): boolean => end < count && (BLOCK_EDGES[block + 1] ?? 0) >= end;
    if (blocks.every((digest, block) => isCut(block) || digestOf(block, end, lineDigest) === digest)) return end;
  }
  return 0;
}

/** Records what has scrolled off a pane since the last call. With `isFinal`, also what is still on its screen. */
export async function readPaneLog(
  tmux: Tmux,
  journal: Journal,
  agent: string,
  pane: Pane,
  isFinal: boolean,
): Promise<void> {
  const capture = ['capture-pane', '-p', '-J', '-t', pane.id];
  const [whole = '', visible = ''] = await tmux.outputs([[...capture, '-S', `-${MAX_HISTORY_LINES}`], capture]);
  const lines = whole.split('\n').map((line) => line.trimEnd());
  const inHistory = lines.length - visible.split('\n').length;
  const mark: Mark = journal.recall<Mark>('paneLog', agent) ?? { ...anchorAt([], 0), pid: pane.pid, beyond: [] };
  // A respawn wipes the screen, so what was last seen there is all that is left of it.
  const isRespawned = mark.pid !== pane.pid;
  let from = recordedCount(lines, mark.digests ? { ...mark, blocks: blocksOf(mark.digests) } : mark);
  for (const digest of isRespawned ? [] : mark.beyond) {
    if (from >= lines.length || hash(lines[from] ?? '') !== digest) break;
    from++;
  }
  const to = Math.max(from, isFinal && !isRespawned ? lines.findLastIndex(Boolean) + 1 : 0, inHistory);
  const next: Mark = { ...anchorAt(lines, inHistory), pid: pane.pid, beyond: lines.slice(inHistory, to).map(hash) };
  journal.atomically(() => {
    const wiped = isRespawned ? liveLines(journal, agent) : [];
    recordLog(journal, agent, [...wiped, ...lines.slice(from, to)], lines.slice(to), Number(pane.activeAt) * SECOND);
    journal.bookmark('paneLog', next, agent);
  });
}
