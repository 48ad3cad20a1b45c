import * as z from 'zod';
import { redact } from './redact.ts';
import { clip, oneLine } from './text.ts';

const MAX_PART_CHARS = 300;

/** Where a person finds an agent. */
export const placeSchema = z
  .object({
    cwd: z.string(),
    branch: z.string().optional(),
    /** Such as "tmux work:1.0" or "pts/4". */
    terminal: z.string().optional(),
    /** The repository's name, which its worktrees share. */
    project: z.string().optional(),
  })
  .meta({ id: 'Place' });
export type Place = z.infer<typeof placeSchema>;

export function describePlace({ cwd, branch, terminal }: Place): string {
  return [cwd, branch, terminal].filter(Boolean).join(' · ');
}

/** Agents choose their folders' and branches' names, so these are as untrusted as their output. */
export function tidyPlace({ cwd, branch, terminal, project }: Place): Place {
  const tidy = (text: string): string => clip(oneLine(redact(text)), MAX_PART_CHARS);
  return {
    cwd: tidy(cwd),
    branch: branch && tidy(branch),
    terminal: terminal && tidy(terminal),
    project: project && tidy(project),
  };
}
