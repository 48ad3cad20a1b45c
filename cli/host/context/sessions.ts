import type { Session, SessionSearch } from '../../../src/clis/cli.ts';
import { type CliWith, cliOfProgram, cliWith } from '../../../src/clis/index.ts';
import { SECOND } from '../../../src/domain/duration.ts';
import { parseJson } from '../../../src/domain/json.ts';
import type { Agent } from '../backends/backend.ts';
import { isFileName, listFolder, newestFirst, readJson, readRange, statFile } from '../system/files.ts';
import { openFiles } from '../system/processes.ts';
import { query } from './lines.ts';

const MAX_HEADER_BYTES = 256 * 1024;
/** How far off a process's start time can be. */
export const START_SLACK_MS = 2 * SECOND;

interface Search {
  agent: Agent;
  home: string;
  pids: number[];
  /** Since when no other agent has run this CLI in this folder, so that what is begun there is its own. */
  aloneSince: number | undefined;
}

/** The agent's CLI, if it is one whose transcripts can be read. */
export function transcriptCliOf({ cli = '' }: Agent): CliWith<'transcript'> | undefined {
  return cliWith('transcript', (cliOfProgram(cli) ?? cliOfProgram(cli.split(/[ :]/)[0] ?? ''))?.name);
}

export function findSession(
  cli: CliWith<'transcript'>,
  { agent, home, pids, aloneSince }: Search,
): Session | undefined {
  return cli.transcript.find({
    home,
    cwd: agent.cwd,
    sessionId: agent.sessionId,
    pids,
    openFiles: () => newestFirst(pids.flatMap(openFiles)).map(({ path }) => path),
    begunByIt: (paths) => (aloneSince !== undefined && !agent.inDaemon ? begunBy(agent, paths) : []),
    writtenByIt: (paths) =>
      newestFirst(paths).flatMap(({ path, modifiedAt }) => (modifiedAt >= (aloneSince ?? Infinity) ? path : [])),
    aloneSince,
    query,
    list: listFolder,
    exists: (path) => statFile(path) !== undefined,
    isFileName,
    readJson,
    readFirstLine,
  });
}

function begunBy({ startedAt }: Agent, paths: string[]): string[] {
  const isBegun = (path: string): boolean => {
    const stats = path.endsWith('.jsonl') ? statFile(path) : undefined;
    return stats !== undefined && (stats.birthtimeMs || stats.mtimeMs) >= startedAt - START_SLACK_MS;
  };
  return newestFirst(paths.filter(isBegun)).map(({ path }) => path);
}

const readFirstLine: SessionSearch['readFirstLine'] = (path, schema) => {
  const [line = ''] = readRange(path, 0, MAX_HEADER_BYTES).toString().split('\n', 1);
  return schema.safeParse(parseJson(line)).data;
};
