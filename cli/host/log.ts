import { redactLines } from '../../src/domain/redact.ts';
import { clip } from '../../src/domain/text.ts';
import type { Journal } from './journal.ts';

const MAX_LINE_CHARS = 2000;
/** Redacted before it is cut, so that the cut cannot hide a secret's shape. */
const MAX_REDACTED_CHARS = 4 * MAX_LINE_CHARS;

/**
 * An agent's log is the lines that have scrolled off its terminal, then the `live` ones that may yet be redrawn.
 * `writtenAt` is when the last of them was printed, which may be long before the host began.
 */
export function recordLog(
  journal: Journal,
  agent: string,
  finished: string[],
  live: string[],
  writtenAt?: number,
): void {
  const lines = redactLines([...finished, ...live].map((line) => line.trimEnd().slice(0, MAX_REDACTED_CHARS)));
  const tidy = (part: string[]): string[] => part.filter(Boolean).map((line) => clip(line, MAX_LINE_CHARS));
  const [done, showing] = [tidy(lines.slice(0, finished.length)), tidy(lines.slice(finished.length))];
  const isNews = done.length > 0 || showing.join('\n') !== liveLines(journal, agent).join('\n');
  if (isNews && writtenAt) journal.bookmark('lastOutputAt', Math.round(writtenAt), agent);
  journal.append(agent, 'newLogLines', done);
  journal.bookmark('live', showing, agent);
}

export function liveLines(journal: Journal, agent: string): string[] {
  return journal.recall<string[]>('live', agent) ?? [];
}

export function lastLines(journal: Journal, agent: string, count: number): string[] {
  const lines = [...journal.last<string>(agent, 'newLogLines', count), ...liveLines(journal, agent)];
  return lines.slice(Math.max(0, lines.length - count));
}

/**
 * Each call of the result gives the lines written since the last. A line on screen counts once it has stood still from
 * one call to the next, which keeps spinners and half-written lines out.
 */
export function followLog(journal: Journal, agent: string): () => string[] {
  let seq = journal.head;
  let before = liveLines(journal, agent);
  let given: (string | undefined)[] = before;
  return () => {
    const finished = journal.last<string>(agent, 'newLogLines', Number.MAX_SAFE_INTEGER, seq);
    const live = liveLines(journal, agent);
    const settled = [...finished, ...live].map((line, row) =>
      row < finished.length || line === before[row] ? line : given[row],
    );
    const news = settled.filter((line, row): line is string => line !== undefined && line !== given[row]);
    [seq, before, given] = [journal.head, live, settled.slice(finished.length)];
    return news;
  };
}
