import * as z from 'zod';
import type { Session, SessionSearch } from '../cli.ts';
import { subagentsOf } from './subagents.ts';

/** A subagent's `source` is an object. */
const headerSchema = z.object({
  payload: z.object({ id: z.string(), cwd: z.string().optional(), source: z.string().optional() }),
});

function candidates(search: SessionSearch, all: string[]): string[] {
  const { sessionId } = search;
  if (sessionId) return all.filter((path) => path.endsWith(`-${sessionId}.jsonl`));
  return search.begunByIt(all).filter((path) => search.readFirstLine(path, headerSchema)?.payload.cwd === search.cwd);
}

export function findSession(search: SessionSearch): Session | undefined {
  const { home, list } = search;
  const open = search.openFiles().filter((path) => /\/rollout-[^/]+\.jsonl$/.test(path));
  const all = list(`${home}/sessions`).flatMap(list).flatMap(list).flatMap(list);
  for (const path of open.length > 0 ? open : candidates(search, all)) {
    const id = search.readFirstLine(path, headerSchema)?.payload.id;
    if (id) return { id, paths: [path], alsoCounted: subagentsOf(search, id, path, all) };
  }
  return undefined;
}
