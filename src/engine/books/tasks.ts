import { clip } from '../../domain/text.ts';
import type { Books, Task } from '../../domain/work.ts';
import type { Agent } from '../../policy/state.ts';
import { actualStatus } from '../../policy/trouble.ts';

const MAX_TEXT_CHARS = 500;

/** Has the books' task written at the next tick, as it stands now. */
export function rewriteTask(books: Books): void {
  const { task } = books;
  if (!task) return;
  const others = books.unwritten?.tasks?.filter(({ from }) => from !== task.from) ?? [];
  books.unwritten = { ...books.unwritten, tasks: [...others, { ...task }] };
}

export function endTask(books: Books, outcome: Task['outcome'], now: number): void {
  if (books.task?.outcome !== 'open') return;
  books.task = { ...books.task, outcome, to: Math.max(now, books.task.from) };
  rewriteTask(books);
}

/** Starts a task when the agent has a new one, or takes up the last one again. */
export function noteTaskStart(books: Books, agent: Agent, now: number): void {
  const { task } = books;
  const text = agent.task && clip(agent.task, MAX_TEXT_CHARS);
  const { work, since } = agent.assessment;
  const resumed = task?.outcome !== 'open' && work === 'unfinished' && actualStatus(agent) === 'working';
  if (!text || agent.life.stage === 'stopped' || (text === task?.text && !resumed)) return;
  endTask(books, 'replaced', now);
  // As after "Should I go on?" and "Yes": it is one task, and is done once.
  const isContinued = task?.outcome === 'ended' && text === task.text;
  if (isContinued) {
    task.outcome = 'continued';
    rewriteTask(books);
  }
  // An agent first seen at rest finished before the tracker's time.
  const from = task ? Math.max(now, task.from + 1) : Math.round(Math.min(now, since));
  books.task = { text, from, to: null, outcome: 'open', commits: isContinued ? [...task.commits] : [] };
  rewriteTask(books);
}

/** Keeps the last words of an agent that is not working, and ends its task if that is done. */
export function noteRest(books: Books, agent: Agent, lastWords: string | undefined): void {
  const { work, analysis, particulars, since } = agent.assessment;
  const words = lastWords && clip(lastWords, MAX_TEXT_CHARS);
  if (books.task && words && words !== books.task.lastWords) {
    books.task.lastWords = words;
    // The turn that finished it began and ended between two polls.
    const isConfirmed = analysis.condition === 'done' && !particulars.unconfirmed;
    if (books.task.outcome === 'ended' && isConfirmed) books.task.outcome = 'finished';
    rewriteTask(books);
  }
  if (work === 'finished') endTask(books, particulars.unconfirmed ? 'ended' : 'finished', Math.round(since));
}
