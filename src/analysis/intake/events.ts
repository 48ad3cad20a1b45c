import type { SentMessage } from '../../domain/observation.ts';
import type { AgentMemory } from '../memory.ts';
import type { SessionNews, SessionView } from '../session/index.ts';
import { noteAction, noteClosing, noteProgress, notePrompt, noteResponse, noteStep } from './conversation.ts';
import { keep, TASK_CHARS } from './keep.ts';
import { noteFiles } from './reports.ts';

/** Takes in what hooks, transcripts and heartbeats have added, in the order that it happened. */
export function takeSessionNews(memory: AgentMemory, news: SessionNews, sent: readonly SentMessage[]): void {
  // So that the next prompt becomes the task.
  if (news.cleared) memory.work = 'finished';
  for (const item of [...news.prompts, ...news.steps].sort((a, b) => a.at - b.at)) {
    if ('text' in item) {
      notePrompt(memory, item.text, item.at, sent);
      continue;
    }
    if (item.step.action) noteAction(memory, item.at);
    else noteResponse(memory);
    noteStep(memory, item.step, item.at);
  }
  if (news.progressAt !== undefined) noteProgress(memory, news.progressAt);
  noteFiles(memory, news.files);
}

export function takeSessionState(memory: AgentMemory, { rest, task, aliveAt }: SessionView): void {
  if (task && memory.givenTask === undefined) memory.task = keep(task, TASK_CHARS);
  if (aliveAt !== undefined) noteProgress(memory, aliveAt);
  if (!rest || rest.since === memory.restedAt) return;
  memory.restedAt = rest.since;
  if (rest.cause === 'fresh' && !memory.task) memory.work ??= 'none';
  if (!memory.turn.ours) memory.stirredAt = Math.max(memory.stirredAt, rest.since);
  if (rest.cause === 'turn_end' && rest.lastWords) noteClosing(memory, rest.lastWords, rest.since);
}
