import * as z from 'zod';
import type { Session, SessionSearch } from '../cli.ts';

/** A subagent's `source` is an object. */
const headerSchema = z.object({
  payload: z.object({ id: z.string(), cwd: z.string().optional(), source: z.string().optional() }),
});

function candidates(search: SessionSearch): string[] {
  const { home, list, sessionId } = search;
  const open = search.openFiles().filter((path) => /\/rollout-[^/]+\.jsonl$/.test(path));
  if (open.length > 0) return open;
  const all = list(`${home}/sessions`).flatMap(list).flatMap(list).flatMap(list);
  if (sessionId) return all.filter((path) => path.endsWith(`-${sessionId}.jsonl`));
  return search.begunByIt(all).filter((path) => search.readFirstLine(path, headerSchema)?.payload.cwd === search.cwd);
}

export function findSession(search: SessionSearch): Session | undefined {
  for (const path of candidates(search)) {
    const header = search.readFirstLine(path, headerSchema);
    if (header) return { id: header.payload.id, paths: [path] };
  }
  return undefined;
}
