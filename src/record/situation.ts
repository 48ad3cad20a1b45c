import { failingTests, recentErrors, recentSteps } from '../conditions/repetition/index.ts';
import type { Situation } from '../domain/situation.ts';
import type { AgentRecord } from './record.ts';
import { taskOf } from './task.ts';

const MAX_ERRORS = 5;

export function situationOf(record: Readonly<AgentRecord>): Situation {
  const { lastWords, ...notes } = record.notes;
  const { steps } = record.main;
  const task = taskOf(record);
  const { cut, followUps, earlier } = task === undefined ? ({} as Partial<AgentRecord['task']>) : record.task;
  const errors = [...recentErrors(steps), ...record.log.errors.map(({ text }) => text), record.failure?.text ?? ''];
  const toDo = record.plan?.items.flatMap(({ done, text }) => (!done && text) || []);
  return {
    ...notes,
    task,
    taskCut: cut,
    earlierTask: earlier?.unfinished ? earlier.text : undefined,
    followUps: followUps?.length ? followUps : undefined,
    toDo: toDo?.length ? toDo : undefined,
    cli: record.cursor.framedBy ?? record.cli,
    lastMessage: lastWords,
    steps: recentSteps(steps),
    errors: [...new Set(errors.filter(Boolean))].slice(-MAX_ERRORS),
    failingTests: failingTests(steps),
    lastCommit: record.workspace?.lastCommit,
    contextPercentLeft: record.context.meter?.left,
  };
}
