import { basename, join } from 'node:path';
import * as z from 'zod';
import { SECOND } from '../../../src/domain/duration.ts';
import { parseJson } from '../../../src/domain/json.ts';
import { type AgentCli, isAgentCli } from '../../../src/reading/events/build.ts';
import { agentCliOf } from '../agent-clis.ts';
import type { Agent } from '../backends/backend.ts';
import { isFileName, listFolder, newestFirst, readJson, readRange, statFile } from '../system/files.ts';
import { openFiles } from '../system/processes.ts';

const MAX_HEADER_BYTES = 256 * 1024;
/** How far off a process's start time can be. */
export const START_SLACK_MS = 2 * SECOND;

export interface Session {
  id: string;
  /** The transcripts: the session's own, then its subagents'. */
  paths: string[];
}

interface Search {
  agent: Agent;
  home: string;
  pids: number[];
  /** No other agent runs this CLI in this folder, so a transcript begun there since it started is its own. */
  alone: boolean;
}

/** The agent's CLI, if it is one whose transcripts can be read. */
export function transcriptCliOf({ cli = '' }: Agent): AgentCli | undefined {
  const name = agentCliOf(cli) ?? agentCliOf(cli.split(/[ :]/)[0] ?? '');
  return name && isAgentCli(name) ? name : undefined;
}

export function findSession(cli: AgentCli, search: Search): Session | undefined {
  return { claude: findClaude, codex: findCodex, gemini: findGemini }[cli](search);
}

function findClaude({ agent, home, pids, alone }: Search): Session | undefined {
  const statusSchema = z.object({ sessionId: z.string() });
  const status = pids.map((pid) => readJson(join(home, 'sessions', `${pid}.json`), statusSchema)).find(Boolean);
  const project = join(home, 'projects', (agent.cwd ?? '').replace(/[^A-Za-z0-9]/g, '-'));
  const guess = (): string | undefined => (alone ? begunBy(agent, listFolder(project))[0] : undefined);
  const id = status?.sessionId ?? agent.sessionId ?? basename(guess() ?? '', '.jsonl');
  if (!isFileName(id)) return undefined;
  const holdsIt = (folder: string): boolean => statFile(join(folder, `${id}.jsonl`)) !== undefined;
  const folder = holdsIt(project) ? project : listFolder(join(home, 'projects')).find(holdsIt);
  if (!folder) return { id, paths: [] };
  const subagents = listFolder(join(folder, id, 'subagents')).filter((path) => path.endsWith('.jsonl'));
  return { id, paths: [join(folder, `${id}.jsonl`), ...subagents] };
}

/** A subagent's `source` is an object. */
const codexHeaderSchema = z.object({
  payload: z.object({ id: z.string(), cwd: z.string().optional(), source: z.string().optional() }),
});

function findCodex({ agent, home, pids, alone }: Search): Session | undefined {
  const candidates = (): string[] => {
    const open = pids.flatMap(openFiles).filter((path) => /\/rollout-[^/]+\.jsonl$/.test(path));
    if (open.length > 0) return newestFirst(open).map(({ path }) => path);
    const all = listFolder(join(home, 'sessions')).flatMap(listFolder).flatMap(listFolder).flatMap(listFolder);
    if (agent.sessionId) return all.filter((path) => path.endsWith(`-${agent.sessionId}.jsonl`));
    const isHere = (path: string): boolean => readHeader(path, codexHeaderSchema)?.payload.cwd === agent.cwd;
    return alone ? begunBy(agent, all).filter(isHere) : [];
  };
  for (const path of candidates()) {
    const header = readHeader(path, codexHeaderSchema);
    if (header) return { id: header.payload.id, paths: [path] };
  }
  return undefined;
}

function findGemini({ agent, home, alone }: Search): Session | undefined {
  const projectsSchema = z.record(z.string(), z.string());
  const schema = z.union([z.object({ projects: projectsSchema }).transform((file) => file.projects), projectsSchema]);
  const project = readJson(join(home, 'projects.json'), schema)?.[agent.cwd ?? ''];
  if (typeof project !== 'string' || !isFileName(project)) return undefined;
  const chats = listFolder(join(home, 'tmp', project, 'chats'));
  const named = chats.filter((path) => path.endsWith(`-${agent.sessionId?.slice(0, 8)}.jsonl`));
  const headerSchema = z.object({ sessionId: z.string(), kind: z.literal('main').optional() });
  for (const path of [...(alone ? begunBy(agent, chats) : []), ...named]) {
    const header = readHeader(path, headerSchema);
    if (header) return { id: header.sessionId, paths: [path] };
  }
  return undefined;
}

/** The transcripts created since the agent started, the last written first. */
function begunBy({ startedAt }: Agent, paths: string[]): string[] {
  const isBegun = (path: string): boolean => {
    const stats = path.endsWith('.jsonl') ? statFile(path) : undefined;
    return stats !== undefined && (stats.birthtimeMs || stats.mtimeMs) >= startedAt - START_SLACK_MS;
  };
  return newestFirst(paths.filter(isBegun)).map(({ path }) => path);
}

function readHeader<Header>(path: string, schema: z.ZodType<Header>): Header | undefined {
  const [line = ''] = readRange(path, 0, MAX_HEADER_BYTES).toString().split('\n', 1);
  return schema.safeParse(parseJson(line)).data;
}
