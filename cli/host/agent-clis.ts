import { basename } from 'node:path';
import { argumentsOfWords, splitPrompt } from '../../src/clis/arguments.ts';
import { cliOfProgram, cliWith } from '../../src/clis/index.ts';
import type { Process, ProcessTable } from './system/processes.ts';

export interface FoundCli {
  cli: string;
  process: Process;
  argv: string[];
}

const INTERPRETER = /^(?:node|bun|sh|bash)$/;

export function agentCliOf(program: string): string | undefined {
  return cliOfProgram(program)?.name;
}

/** The first of these processes that is an agent CLI, with its command line less any interpreter. */
export function agentCliIn(processes: Process[]): FoundCli | undefined {
  for (const process of processes) {
    const { argv } = process.command();
    const isScript = INTERPRETER.test(basename(argv[0] ?? ''));
    const at = isScript ? argv.findIndex((arg, index) => index > 0 && !arg.startsWith('-')) : 0;
    // In `sh -c 'HOME=/x /bin/claude'` the CLI is the shell's child, and has that other home.
    if (isScript && /^-\w*c$/.test(argv[at - 1] ?? '')) continue;
    const cli = agentCliOf(argv[at] ?? '');
    if (cli) return { cli, process, argv: argv.slice(at) };
  }
  return undefined;
}

/** An agent's processes, less any daemon that it started and that now runs other agents' work too. */
export function ownProcesses(processes: ProcessTable, pid: number | undefined): Process[] {
  const tree = processes.tree(pid);
  const shared = new Set(
    tree
      .slice(1)
      .filter(isDaemon)
      .flatMap((each) => processes.tree(each.pid)),
  );
  return tree.filter((each) => !shared.has(each));
}

export function isHeadless({ cli, argv }: FoundCli): boolean {
  const launcher = cliWith('launch', cli)?.launch;
  const options = launcher ? splitPrompt(launcher, argv.slice(1)).options : [];
  return options.some((arg) => launcher?.headless?.test(arg));
}

export function hidesArguments({ cli }: FoundCli): boolean {
  return cliWith('launch', cli)?.launch.hidesArguments === true;
}

/** Its command line as it was given, if that can be told. */
export function exactArgvOf(found: FoundCli): string[] | undefined {
  const { cli, process, argv } = found;
  if (hidesArguments(found) && process.command().argv.length === 1) return undefined;
  if (process.command().exact) return argv;
  const launcher = process.command().spaced ? cliWith('launch', cli)?.launch : undefined;
  const args = launcher && argumentsOfWords(launcher, argv.slice(1));
  return args && [argv[0] ?? '', ...args];
}

function isDaemon(process: Process): boolean {
  const found = agentCliIn([process]);
  return cliWith('launch', found?.cli)?.launch.daemon?.test(found?.argv.slice(1).join(' ') ?? '') === true;
}
