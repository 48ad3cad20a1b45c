import { join } from 'node:path';
import * as z from 'zod';
import { maybe } from '../../../src/domain/json.ts';
import type { Trail } from '../../../src/domain/observation.ts';
import { redact } from '../../../src/domain/redact.ts';
import { clip } from '../../../src/domain/text.ts';
import { listFolder, newestFirst, readJson } from '../system/files.ts';

const MAX_ITEMS = 10;
const MAX_ITEM_CHARS = 300;
/** In a note, what follows or surrounds these words is taken for a next step. */
const NEXT_STEP = /\b(?:next|todo|remaining|still to do)\b/i;

const listOf = <Item>(item: z.ZodType<Item>): z.ZodType<Item[]> =>
  z
    .array(maybe(item))
    .catch([])
    .transform((items) => items.filter((each) => each !== undefined));

const trajectorySchema = z.object({
  task: z.object({ title: z.string() }),
  agents: listOf(z.object({ name: z.string() })),
  chapters: listOf(z.object({ events: listOf(z.object({ content: z.string() })) })),
  filesChanged: listOf(z.string()),
});

export interface ActiveTrail {
  agents: string[];
  trail: Trail;
}

/** The trails under way in a project, the last written first. */
export function readTrails(folder: string): ActiveTrail[] {
  const files = listFolder(join(folder, '.agentworkforce', 'trajectories', 'active')).map((path) =>
    path.endsWith('.json') ? path : join(path, 'trajectory.json'),
  );
  return newestFirst(files).flatMap(({ path }) => {
    const trajectory = readJson(path, trajectorySchema);
    if (!trajectory) return [];
    const notes = lastItems(trajectory.chapters.flatMap((chapter) => chapter.events.map((event) => event.content)));
    return {
      agents: trajectory.agents.map((agent) => agent.name),
      trail: {
        task: clip(redact(trajectory.task.title), MAX_ITEM_CHARS),
        notes,
        // An earlier plan has probably been carried out by now.
        nextSteps: notes.filter((note) => NEXT_STEP.test(note)).slice(-1),
        filesChanged: lastItems(trajectory.filesChanged),
      },
    };
  });
}

function lastItems(items: string[]): string[] {
  return items.slice(-MAX_ITEMS).map((item) => clip(redact(item), MAX_ITEM_CHARS));
}
