import { cliWith } from '../../src/clis/index.ts';
import { familyOf } from '../../src/relays/broker/launch.ts';
import type { CliHomes } from '../cli-homes.ts';
import type { Agent, Sighting } from './backends/backend.ts';
import type { Journal } from './journal.ts';
import { isFolder, statFile } from './system/files.ts';

/** A farewell is followed by a few lines at most: how to resume, and the shell's prompt. */
const FAREWELL_LINES = 20;

/** Whether a person ended this run of an agent CLI, as by `/exit` or Ctrl-D. Its log must have been read to the end. */
export function wasQuit(agent: Agent, { ending }: Sighting, journal: Journal, homes: CliHomes): boolean {
  // What has no input box ends by itself, and as tidily.
  if (agent.intent || agent.isHeadless || ending === 'failed') return false;
  const cli = cliWith('launch', familyOf(agent.cli ?? ''));
  if (!cli) return false;
  if (ending === 'clean') return true;
  const { farewell, statusFile } = cli.launch;
  if (agent.source !== 'terminal') {
    const lines = journal.last<string>(agent.name, 'newLogLines', FAREWELL_LINES, agent.runSeq);
    return lines.some((line) => farewell?.test(line.trim()));
  }
  const home = agent.cliHome ?? homes[cli.name];
  const path = home && agent.pid !== undefined ? statusFile?.(home, agent.pid) : undefined;
  return path !== undefined && isFolder(path.replace(/[^/]+$/, '')) && !statFile(path);
}
