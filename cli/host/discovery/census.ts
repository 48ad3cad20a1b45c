import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { cliWith } from '../../../src/clis/index.ts';
import { MINUTE, SECOND } from '../../../src/domain/duration.ts';
import { agentCliIn } from '../agent-clis.ts';
import { readConnection, STATE_FOLDERS } from '../backends/broker-files.ts';
import { type Environment, environmentOf, folderOf } from '../system/owners.ts';
import { openFiles, type Process, type ProcessTable } from '../system/processes.ts';

/** By then `claude --version` has gone, and `claude -w` has moved into its worktree. */
const SETTLED_MS = 2 * SECOND;
/** A process may have been caught in the middle of starting another program. */
const TRUSTED_MS = MINUTE;

/** An agent CLI of this user's. */
export interface OwnAgent {
  process: Process;
  cli: string;
  /** The socket of the tmux server that it says it is under. */
  tmuxSocket?: string;
}

export interface OwnBroker {
  stateDir: string;
  folder: string;
}

/** What a process has been found to be. Nothing of a stranger's is kept. */
type Role =
  | { kind: 'agent'; cli: string; tmuxSocket?: string }
  | { kind: 'service' }
  | { kind: 'broker'; folder: string; stateDirs: string[] }
  | { kind: 'other' };

/** Finds the agents and brokers that run as this user with this home. What a process is found to be is remembered. */
export class Census {
  agents: OwnAgent[] = [];
  brokers: OwnBroker[] = [];
  readonly #home: string;
  #roles = new Map<string, Role>();
  #forgotAt = Date.now();
  #counted: ProcessTable | undefined;

  constructor(home: string) {
    this.#home = realPath(home);
  }

  async take(processes: ProcessTable): Promise<void> {
    if (processes === this.#counted) return;
    this.#counted = processes;
    if (Date.now() - this.#forgotAt > TRUSTED_MS) [this.#roles, this.#forgotAt] = [new Map(), Date.now()];
    const settled = processes.all().filter((each) => Date.now() - each.startedAt >= SETTLED_MS);
    const roles = new Map<string, Role>();
    for (const each of settled) roles.set(keyOf(each), this.#roles.get(keyOf(each)) ?? (await this.#examine(each)));
    this.#roles = roles;

    // What an agent, a CLI's daemon or this program runs is their tool, not another agent.
    const isTool = (each: Process): boolean =>
      processes.ancestors(each.pid).some((above) => {
        const kind = roles.get(keyOf(above))?.kind;
        return kind === 'agent' || kind === 'service' || above.pid === process.pid;
      });
    [this.agents, this.brokers] = [[], []];
    for (const each of settled.sort((a, b) => a.startedAt - b.startedAt)) {
      const role = roles.get(keyOf(each));
      if (role?.kind === 'agent' && !isTool(each)) this.agents.push({ ...role, process: each });
      if (role?.kind !== 'broker') continue;
      const stateDir = role.stateDirs.find((folder) => isStateOf(each, folder));
      if (stateDir) this.brokers.push({ stateDir, folder: role.folder });
    }
  }

  async #examine(each: Process): Promise<Role> {
    const found = agentCliIn([each]);
    const [program = '', ...args] = found?.argv ?? each.command().argv;
    if (!found && !(basename(program).startsWith('agent-relay') && args.includes('init'))) return { kind: 'other' };
    const env = await environmentOf(each.pid);
    if (!this.isAtHome(env)) return { kind: 'other' };
    if (!found) {
      const folder = (await folderOf(each.pid)) ?? this.#home;
      return { kind: 'broker', folder, stateDirs: stateDirsOf(each.pid, args, folder) };
    }
    const subcommand = args.find((arg, at) => !arg.startsWith('-') && !args[at - 1]?.startsWith('-')) ?? args[0];
    if (cliWith('services', found.cli)?.services.includes(subcommand ?? '')) return { kind: 'service' };
    return { kind: 'agent', cli: found.cli, tmuxSocket: /^(\/.*),\d+,-?\d+$/s.exec(env?.TMUX ?? '')?.[1] };
  }

  isAtHome(env: Environment | undefined): boolean {
    return Boolean(env?.HOME) && realPath(env?.HOME ?? '') === this.#home;
  }
}

/** The title is in it because a process that runs another program in its own place keeps its pid. */
function keyOf({ pid, birth, title }: Process): string {
  return `${pid} ${birth} ${title}`;
}

function stateDirsOf(pid: number, args: string[], folder: string): string[] {
  const words = args.flatMap((arg) => arg.split(/(?<=^--state-dir)=/));
  const named = words.find((_, at) => words[at - 1] === '--state-dir');
  if (named) return [resolve(folder, named)];
  // Without --persist its state is in a temporary folder, where it holds a lock open.
  const locks = openFiles(pid).filter((path) => path.endsWith('.lock'));
  return [...STATE_FOLDERS.map((name) => join(folder, name)), ...locks.map((path) => dirname(path))];
}

function isStateOf({ pid }: Process, stateDir: string): boolean {
  const connection = readConnection(stateDir);
  return connection !== undefined && (connection.pid ?? pid) === pid;
}

function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return resolve(path);
  }
}
