import * as z from 'zod';
import type { Session, SessionSearch } from '../cli.ts';

const statusSchema = z.object({ sessionId: z.string() });

export function findSession(search: SessionSearch): Session | undefined {
  const { home, list } = search;
  const status = search.pids.map((pid) => search.readJson(`${home}/sessions/${pid}.json`, statusSchema)).find(Boolean);
  const project = `${home}/projects/${(search.cwd ?? '').replace(/[^A-Za-z0-9]/g, '-')}`;
  const guess = (): string => /([^/]+)\.jsonl$/.exec(search.begunByIt(list(project))[0] ?? '')?.[1] ?? '';
  const id = status?.sessionId ?? search.sessionId ?? guess();
  if (!search.isFileName(id)) return undefined;
  const holdsIt = (folder: string): boolean => search.exists(`${folder}/${id}.jsonl`);
  const folder = holdsIt(project) ? project : list(`${home}/projects`).find(holdsIt);
  if (!folder) return { id, paths: [] };
  const subagents = list(`${folder}/${id}/subagents`).filter((path) => path.endsWith('.jsonl'));
  return { id, paths: [`${folder}/${id}.jsonl`, ...subagents] };
}
