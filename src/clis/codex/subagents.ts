import * as z from 'zod';
import type { SessionSearch } from '../cli.ts';

const spawnedSchema = z
  .object({ subagent: z.object({ thread_spawn: z.object({ parent_thread_id: z.string() }) }) })
  .transform(({ subagent }) => subagent.thread_spawn.parent_thread_id);

const lineageSchema = z
  .object({
    payload: z.object({
      id: z.string(),
      parent_thread_id: z.string().nullish(),
      source: spawnedSchema.optional().catch(undefined),
    }),
  })
  .transform(({ payload }) => ({ id: payload.id, parent: payload.parent_thread_id ?? payload.source }));

/** By path. A header is long and never changes, and these are wanted at every poll. */
const lineages = new Map<string, z.infer<typeof lineageSchema>>();

/** The rollouts of the session's subagents, and of theirs. A path begins with its time, so a parent's sorts first. */
export function subagentsOf(search: SessionSearch, id: string, own: string, rollouts: string[]): string[] {
  const family = new Set<unknown>([id]);
  const began = own.slice(0, -`${id}.jsonl`.length);
  return rollouts
    .filter((path) => path >= began)
    .sort()
    .filter((path) => {
      const lineage = lineages.get(path) ?? search.readFirstLine(path, lineageSchema);
      if (lineage) lineages.set(path, lineage);
      return lineage && family.has(lineage.parent) && family.add(lineage.id);
    });
}
