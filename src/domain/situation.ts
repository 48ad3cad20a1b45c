import * as z from 'zod';
import { relayMessageSchema, stepSchema, trailSchema } from './observation.ts';
import { clip } from './text.ts';

/** What an agent has been doing, already redacted: the stuff of reminders, handoffs, alerts and an incident's record. */
export const situationSchema = z
  .object({
    task: z.string().optional(),
    /** `task` is only the start of it. */
    taskCut: z.boolean().optional(),
    /** What it was doing when a person stopped it and gave it this task. */
    earlierTask: z.string().optional(),
    /** What a person has added to the task since. */
    followUps: z.array(z.string()).optional(),
    /** What is open on the agent's own to-do list. */
    toDo: z.array(z.string()).optional(),
    cli: z.string().optional(),
    /** The last thing done, in a line. */
    lastActivity: z.string().optional(),
    /** The agent's last words. */
    lastMessage: z.string().optional(),
    /** Up to the last five, shortened. */
    steps: z.array(stepSchema),
    /** Up to the last 100. */
    logLines: z.array(z.string()),
    /** The screen as last seen, where the source has one. */
    screen: z.array(z.string()).optional(),
    /** Up to the last 20. */
    messages: z.array(relayMessageSchema),
    errors: z.array(z.string()),
    /** The latest test summary, while it has failures. */
    failingTests: z.string().optional(),
    filesChanged: z.array(z.string()),
    lastCommit: z.string().optional(),
    trail: trailSchema.optional(),
    continuityNote: z.string().optional(),
    contextPercentLeft: z.number().optional(),
  })
  .meta({ id: 'Situation' });
export type Situation = z.infer<typeof situationSchema>;

export const EMPTY_SITUATION: Situation = { steps: [], logLines: [], messages: [], errors: [], filesChanged: [] };

/** Enough of a task to know it by, in summaries, alerts and stored pages. */
const BRIEF_TASK_CHARS = 2000;

export function withBriefTask(situation: Situation): Situation {
  const { task, earlierTask, followUps, ...rest } = situation;
  const brief = (text: string): string => clip(text, BRIEF_TASK_CHARS);
  return {
    ...rest,
    task: task && brief(task),
    taskCut: rest.taskCut || (task ?? '').length > BRIEF_TASK_CHARS || undefined,
    earlierTask: earlierTask && brief(earlierTask),
    followUps: followUps?.map(brief),
  };
}
