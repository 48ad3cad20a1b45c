import { basename } from 'node:path';
import type { SpawnRecipe } from '../../../src/config/schema.ts';
import { SECOND } from '../../../src/domain/duration.ts';
import { matchesPattern } from '../../../src/domain/text.ts';
import { agentCliIn, agentCliOf, exactArgvOf, type FoundCli, hidesArguments, isHeadless } from '../agent-clis.ts';
import { isInteractiveShell, type Process, type ProcessTable, workingFolder } from '../system/processes.ts';
import { readsKeys } from '../system/tty.ts';
import type { Agent, Sighting } from './backend.ts';
import type { Pane } from './tmux-client.ts';
import { recipeOfStartCommand, SCRIPT_ENDING } from './tmux-commands.ts';

/** What ends sooner in a shell is a person's command. */
const MIN_JOB_MS = 10 * SECOND;

export interface TmuxSetup {
  folder: string;
  socket?: string;
  /** With none, the panes in `folder` that run an agent CLI. */
  patterns: string[];
  /** In place of those rules: the name of the pane's agent, if it has one. `placed` is the last that it had. */
  choose?(pane: Pane, processes: ProcessTable, placed: string | undefined): Promise<string | undefined>;
}

/** Where an agent was last seen. It keeps its name when its window is renamed. */
export interface Place {
  name: string;
  pane: string;
  session: string;
  isShell: boolean;
  /** The pane's process, and the file in which tmux will write how that ended. */
  exit?: { pid: string; path?: string };
}

export function isAgentPane(pane: Pane, processes: ProcessTable, { folder, patterns }: TmuxSetup): boolean {
  if (pane.givenName) return patterns.length > 0 ? isNamed(pane, patterns) : isInside(pane.folder, folder);
  const tree = processes.tree(Number(pane.pid));
  // The agents of a broker that runs in a pane have terminals of their own.
  if (tree.some((each) => basename(each.command().argv[0] ?? '').startsWith('agent-relay'))) return false;
  // In the host's own pane, the CLI that it runs for `--judge` is no agent.
  const ours = tree.some((each) => each.pid === process.pid) ? processes.tree(process.pid) : [];
  const inFront = processes.tree(programOf(pane, processes)?.pid).filter((each) => !ours.includes(each));
  const runsCli = agentCliIn(inFront) !== undefined;
  if (patterns.length === 0) return runsCli && isInside(pane.folder, folder);
  const job = programOf(pane, processes);
  const isJustAShell = isShellPane(pane, processes) && (!job || Date.now() - job.startedAt < MIN_JOB_MS);
  return isNamed(pane, patterns) && (runsCli || !(isJustAShell || ours.length > 0));
}

export function nameOf(pane: Pane): string {
  return pane.givenName || (pane.windowNamesItself === '1' ? pane.session : pane.window);
}

/** Whether the pane is a shell, in which the agent was started by hand. */
export function isShellPane(pane: Pane, processes: ProcessTable): boolean {
  return isInteractiveShell(processes.get(Number(pane.pid))?.command().argv ?? []);
}

export async function sightingOf(name: string, pane: Pane, processes: ProcessTable, known?: Agent): Promise<Sighting> {
  const program = programOf(pane, processes);
  const found = agentCliIn(processes.tree(program?.pid));
  const inShell = isShellPane(pane, processes);
  // What a person runs in the shell that an agent CLI has left is not the agent.
  const isStranger = inShell && !found && agentCliOf(known?.cli ?? '') !== undefined;
  if (!program || isStranger) {
    // Ctrl-Z leaves the agent alive behind the prompt, and starting it again would double it.
    const held = processes.get(known?.pid);
    const isHeld = held !== undefined && runIdOf(held) === known?.runId;
    return isHeld ? { name, process: 'running', runId: known.runId, input: 'none' } : { name, process: 'exited' };
  }

  const isByHand = inShell || pane.startCommand.includes(SCRIPT_ENDING);
  const recipe = isByHand ? found && typedRecipe(program, found) : recipeOfStartCommand(pane.startCommand);
  const headless = found && isHeadless(found);
  // What is typed at a headless run is left for the shell to run.
  const isKnownInteractive = found && !hidesArguments(found);
  const isUnderShell = inShell || processes.foreground(program.pid) !== program;
  return {
    name,
    process: 'running',
    runId: runIdOf(program),
    cli: found?.cli ?? basename(program.command().argv[0] ?? ''),
    pid: program.pid,
    cwd: folderIn(pane, found?.process),
    terminal: `tmux ${pane.session}:${pane.windowIndex}.${pane.index}`,
    startedAt: program.startedAt,
    recipe: recipe && { ...recipe, cwd: pane.folder },
    isHeadless: headless,
    input: !headless && (!isUnderShell || isKnownInteractive || (await readsKeys(pane.tty))) ? 'terminal' : 'none',
  };
}

/** Under `sh -c 'claude -w'` tmux names the shell's folder, which the CLI has left. */
export function folderIn(pane: Pane, cli: Process | undefined): string {
  return (cli && workingFolder(cli.pid)) ?? pane.folder;
}

export function runIdOf({ pid, birth }: Process): string {
  return `${pid}-${birth}`;
}

/** The pane's own process, or in a shell pane the job that has the keyboard. Undefined at the prompt. */
function programOf(pane: Pane, processes: ProcessTable): Process | undefined {
  const pid = Number(pane.pid);
  if (pane.dead === '1' || processes.atShell(pid)) return undefined;
  return isShellPane(pane, processes) ? processes.foreground(pid) : processes.get(pid);
}

function typedRecipe(program: Process, found: FoundCli): SpawnRecipe | undefined {
  const { argv, exact } = program.command();
  const [cli, ...args] = (found.process === program ? exactArgvOf(found) : exact && argv) || [];
  return cli === undefined ? undefined : { cli, args };
}

function isNamed({ session, window, givenName }: Pane, patterns: string[]): boolean {
  const names = [session, window, `${session}:${window}`, givenName].filter(Boolean);
  return patterns.some((pattern) => names.some((name) => matchesPattern(pattern, name)));
}

function isInside(path: string, folder: string): boolean {
  return `${path}/`.startsWith(folder.replace(/\/?$/, '/'));
}
