import * as z from 'zod';
import type { Place } from './place.ts';
import type { Usage } from './usage.ts';

/** One task, from when an agent was seen to have it. Written when it starts, and again when it changes. */
export const taskSchema = z
  .object({
    text: z.string(),
    from: z.number(),
    to: z.number().nullable(),
    /**
     * `ended`: the agent came to rest with no word either way. `continued`: it did so, and then went on with it.
     * `left`: it went away with the task unfinished.
     */
    outcome: z.enum(['open', 'finished', 'ended', 'continued', 'replaced', 'stopped', 'left']),
    lastWords: z.string().optional(),
    /** The latest few, each as its hash and subject. */
    commits: z.array(z.string()),
  })
  .meta({ id: 'Task' });
export type Task = z.infer<typeof taskSchema>;

interface OfAgent {
  relay: string;
  agent: string;
}

/** It happened once, and its record never changes. */
interface Fact extends OfAgent {
  id: string;
  at: number;
}

/** What the report is made from, beside spans and actions. A `usage` record never covers more than one hour. */
export type WorkRecord =
  | { kind: 'agent'; agent: OfAgent & { cli?: string; place?: Place } }
  | { kind: 'task'; task: OfAgent & Task }
  | { kind: 'commit'; commit: Fact & { text: string } }
  | { kind: 'usage'; usage: Fact & Usage };

/** What is kept of an agent's work on its way to history. */
export interface Books {
  /** Of the last observation taken in. */
  notedAt?: number;
  task?: Task;
  /** The commit at the head of its branch. */
  head?: { commit: string; branch?: string };
  /** Hashes of the commits that have been counted. */
  counted?: string[];
  /** When it last ran a command that moves the head without making a commit of its own. */
  movedHeadAt?: number;
  /** A digest of the place and CLI that history has. */
  whereabouts?: number;
  usageWrittenAt?: number;
  unwritten?: { tasks?: Task[]; commits?: { at: number; text: string }[] };
  /** One entry for each hour. */
  unwrittenUsage?: (Usage & { at: number })[];
}
