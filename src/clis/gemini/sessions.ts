import * as z from 'zod';
import type { Session, SessionSearch } from '../cli.ts';

const projects = z.record(z.string(), z.string());
const projectsSchema = z.union([z.object({ projects }).transform((file) => file.projects), projects]);
const headerSchema = z.object({ sessionId: z.string(), kind: z.literal('main').optional() });

export function findSession(search: SessionSearch): Session | undefined {
  const project = search.readJson(`${search.home}/projects.json`, projectsSchema)?.[search.cwd ?? ''];
  if (typeof project !== 'string' || !search.isFileName(project)) return undefined;
  const folder = `${search.home}/tmp/${project}/chats`;
  const chats = search.list(folder);
  const named = chats.filter((path) => path.endsWith(`-${search.sessionId?.slice(0, 8)}.jsonl`));
  for (const path of [...search.begunByIt(chats), ...named]) {
    const header = search.readFirstLine(path, headerSchema);
    if (!header) continue;
    const { sessionId: id } = header;
    return { id, paths: [path], alsoCounted: search.isFileName(id) ? search.list(`${folder}/${id}`) : [] };
  }
  return undefined;
}
