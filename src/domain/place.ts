import * as z from 'zod';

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
