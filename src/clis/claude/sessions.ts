import * as z from 'zod';
import type { Session, SessionSearch } from '../cli.ts';

const statusSchema = z.looseObject({ sessionId: z.string() });

/** `shell` is at rest, with a background shell running. */
function stateOf({ status, waitingFor }: Record<string, unknown> = {}): Session['status'] {
  if (status === 'waiting') return waitingFor === 'permission prompt' ? 'permission' : 'question';
  if (status === 'idle' || status === 'shell') return 'idle';
  return status === 'busy' ? status : undefined;
}

export function findSession(search: SessionSearch): Session | undefined {
  const { home, list } = search;
  const status = search.pids.map((pid) => search.readJson(`${home}/sessions/${pid}.json`, statusSchema)).find(Boolean);
  const project = `${home}/projects/${(search.cwd ?? '').replace(/[^A-Za-z0-9]/g, '-')}`;
  const guess = (): string => /([^/]+)\.jsonl$/.exec(search.begunByIt(list(project))[0] ?? '')?.[1] ?? '';
  const id = status?.sessionId ?? search.sessionId ?? guess();
  if (!search.isFileName(id)) return undefined;
  const holdsIt = (folder: string): boolean => search.exists(`${folder}/${id}.jsonl`);
  const folder = holdsIt(project) ? project : list(`${home}/projects`).find(holdsIt);
  if (!folder) return { id, paths: [], status: stateOf(status) };
  const subagents = list(`${folder}/${id}/subagents`).filter((path) => path.endsWith('.jsonl'));
  return { id, paths: [`${folder}/${id}.jsonl`, ...subagents], status: stateOf(status) };
}
