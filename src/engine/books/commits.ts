import { MINUTE } from '../../domain/duration.ts';
import type { Observation } from '../../domain/observation.ts';
import { redact } from '../../domain/redact.ts';
import { clip, oneLine } from '../../domain/text.ts';
import type { Books } from '../../domain/work.ts';
import type { Agent } from '../../policy/state.ts';
import { rewriteTask } from './tasks.ts';

const HASH_CHARS = 7;
const MAX_TEXT_CHARS = 120;
const KEPT_COMMITS = 10;
/** How long after a command the host may report the head that it left. */
const HEAD_LAG = 2 * MINUTE;

const COMMITS = /\bgit\b[^\n;&|]{0,200}\bcommit\b/;
const AMENDS = /\bcommit\b[^\n;&|]{0,200} --amend\b/;
const MOVES_HEAD = /\bgit\b[^\n;&|]{0,200}\b(?:pull|merge|rebase|reset|checkout|switch|bisect)\b/;
/** git's own word, as in "[main (root-commit) 1a2b3c4] Add the cart". */
const SUMMARY = /^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.*)$/gm;

/** Counts the commits that git confirmed to the agent, and a quiet one where the branch is the agent's alone. */
export function noteCommits(books: Books, agent: Agent, { events = [], workspace }: Observation, now: number): void {
  for (const event of events) {
    const { action = '', output = '' } = event.kind === 'result' ? event.step : {};
    if (!COMMITS.test(action)) {
      if (MOVES_HEAD.test(action)) books.movedHeadAt = now;
      continue;
    }
    const lines = [...output.matchAll(SUMMARY)].map(([, hash, subject]) => `${hash} ${subject}`);
    // An amended commit takes the place of one that is counted already.
    const isAmended = AMENDS.test(action);
    if (isAmended) books.movedHeadAt = now;
    const amended = isAmended ? lines.pop() : undefined;
    for (const line of lines) count(books, line, now);
    if (amended) count(books, amended, now, true);
  }
  if (!workspace?.lastCommit) return;
  const { head } = books;
  const branch = agent.place?.branch;
  const commit = workspace.lastCommit.slice(0, HASH_CHARS);
  books.head = { commit, branch };
  if (!head || head.commit === commit || head.branch !== branch || workspace.shared) return;
  // With no task under way, it was a person who committed.
  if (books.task?.outcome !== 'open' || now - (books.movedHeadAt ?? 0) < HEAD_LAG) return;
  count(books, workspace.lastCommit, now);
}

function count(books: Books, line: string, at: number, isAmended = false): void {
  const hash = line.slice(0, HASH_CHARS);
  if (books.counted?.includes(hash)) return;
  books.counted = [...(books.counted ?? []), hash].slice(-KEPT_COMMITS);
  const text = clip(oneLine(redact(line)), MAX_TEXT_CHARS);
  if (!isAmended)
    books.unwritten = { ...books.unwritten, commits: [...(books.unwritten?.commits ?? []), { at, text }] };
  if (books.task) {
    const before = isAmended ? books.task.commits.slice(0, -1) : books.task.commits;
    books.task.commits = [...before, text].slice(-KEPT_COMMITS);
  }
  rewriteTask(books);
}
