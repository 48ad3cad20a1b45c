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

/** How far a pane's history has been recorded: the number of lines, and a digest of each of the last. */
export interface Anchor {
  count: number;
  digests: number[];
}

interface Mark extends Anchor {
  /** The pane's process. */
  pid: string;
  /** Digests of the lines after the anchor that were recorded while still on screen, and so may yet change. */
  beyond: number[];
}

export function anchorAt(lines: string[], count: number): Anchor {
  return { count, digests: lines.slice(Math.max(0, count - ANCHOR_LINES), count).map(hash) };
}

/** How many of the lines were recorded before. tmux drops old lines from the top, so the anchor can only move up. */
export function recordedCount(lines: string[], { count, digests }: Anchor): number {
  const all = lines.map(hash);
  const newestFirst = digests.toReversed();
  for (let end = Math.min(count, all.length); end >= Math.min(MIN_OVERLAP, count); end--) {
    // The top line may have lost its start, if it was wrapped.
    const isCut = (back: number): boolean => end < count && back >= end - 1;
    if (newestFirst.every((digest, back) => isCut(back) || all[end - 1 - back] === digest)) return end;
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
  const mark = journal.recall<Mark>('paneLog', agent) ?? { ...anchorAt([], 0), pid: pane.pid, beyond: [] };
  // A respawn wipes the screen, so what was last seen there is all that is left of it.
  const isRespawned = mark.pid !== pane.pid;
  let from = recordedCount(lines, mark);
  for (const digest of isRespawned ? [] : mark.beyond) {
    if (from >= lines.length || hash(lines[from] ?? '') !== digest) break;
    from++;
  }
  const to = Math.max(from, isFinal && !isRespawned ? lines.findLastIndex(Boolean) + 1 : 0, inHistory);
  const next: Mark = { ...anchorAt(lines, inHistory), pid: pane.pid, beyond: lines.slice(inHistory, to).map(hash) };
  journal.atomically(() => {
    const wiped = isRespawned ? liveLines(journal, agent) : [];
    recordLog(journal, agent, [...wiped, ...lines.slice(from, to)], lines.slice(to), Number(pane.activeAt) * SECOND);
    journal.keep('paneLog', next, agent);
  });
}
