import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { uptime } from 'node:os';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { listFolder, statFile } from './files.ts';
import { run } from './run.ts';

export interface Process {
  pid: number;
  parent: number;
  /** The process group that gets what is typed on this process's terminal. */
  foreground: number;
  /** Its controlling terminal, such as "pts/4". */
  terminal?: string;
  /** The short name that the system has for its program. */
  title: string;
  /** With the pid, tells this process from any other that had or will have it. */
  birth: string;
  startedAt: number;
  /** Only an exact list may be run again. `spaced`: it is from `ps`, where a space may be inside an argument. */
  command(): { argv: string[]; exact: boolean; spaced?: boolean };
  memoryKb(): number;
}

const SHELLS = new Set(['sh', 'bash', 'zsh', 'fish', 'dash', 'ash', 'ksh', 'mksh', 'csh', 'tcsh', 'nu', 'pwsh']);
const SHELL_OPTIONS_WITH_VALUE = new Set(['-o', '-O', '--rcfile', '--init-file']);
const MS_PER_CLOCK_TICK = 10;
const FRESH_MS = 200;
const PTS_MAJOR = 136;
const MAX_WORDS_IN_PATH = 8;
const STOP_GRACE_MS = 3000;

/** A shell that runs what is typed, as against one that runs a script. */
export function isInteractiveShell([program = '', ...args]: string[]): boolean {
  if (!SHELLS.has(basename(program).replace(/^-/, ''))) return false;
  return args.every(
    (arg, index) =>
      SHELL_OPTIONS_WITH_VALUE.has(args[index - 1] ?? '') || (arg.startsWith('-') && !/^-[a-zA-Z]*c/.test(arg)),
  );
}

/** The machine's live processes at one moment. */
export class ProcessTable {
  readonly #byPid: Map<number, Process>;
  readonly #byParent: Map<number, Process[]>;
  readonly #readAt = Date.now();

  constructor(processes: Process[]) {
    this.#byPid = new Map(processes.map((each) => [each.pid, each]));
    this.#byParent = Map.groupBy(processes, (each) => each.parent);
  }

  static async read(): Promise<ProcessTable> {
    return new ProcessTable(existsSync('/proc/self/stat') ? fromProc() : await fromPs());
  }

  get isFresh(): boolean {
    return Date.now() - this.#readAt < FRESH_MS;
  }

  get(pid: number | undefined): Process | undefined {
    return pid === undefined ? undefined : this.#byPid.get(pid);
  }

  all(): Process[] {
    return [...this.#byPid.values()];
  }

  /** Its parent first. */
  ancestors(pid: number): Process[] {
    const found = new Set<Process>();
    for (let each = this.get(this.get(pid)?.parent); each && !found.has(each); each = this.get(each.parent))
      found.add(each);
    return [...found];
  }

  children(pid: number | undefined): Process[] {
    return (pid !== undefined && this.#byParent.get(pid)) || [];
  }

  /** The process and all below it, parents first. */
  tree(pid: number | undefined): Process[] {
    const root = this.get(pid);
    const found = new Set(root ? [root] : []);
    for (const each of found) for (const child of this.children(each.pid)) found.add(child);
    return [...found];
  }

  /** The program that has the keyboard of this process's terminal. */
  foreground(pid: number | undefined): Process | undefined {
    const root = this.get(pid);
    return this.get(root?.foreground) ?? root;
  }

  atShell(pid: number | undefined): boolean {
    return isInteractiveShell(this.foreground(pid)?.command().argv ?? []);
  }
}

/** Asks processes to end, and kills those that have not after a grace period. The first of them must end. */
export async function endProcesses(processes: Process[]): Promise<void> {
  const pid = processes[0]?.pid;
  let left = processes;
  for (const signal of ['SIGTERM', 'SIGKILL']) {
    for (const each of left) whileAlive(() => String(process.kill(each.pid, signal)));
    for (const deadline = Date.now() + STOP_GRACE_MS; left.length > 0 && Date.now() < deadline; ) {
      await sleep(50);
      const table = await ProcessTable.read();
      left = left.filter((each) => table.get(each.pid)?.birth === each.birth);
    }
  }
  if (left.some((each) => each.pid === pid)) throw new Error(`Process ${pid} would not end`);
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Only known on Linux. */
export function openFiles(pid: number): string[] {
  return listFolder(`/proc/${pid}/fd`).map((link) => whileAlive(() => readlinkSync(link)));
}

/** Only known on Linux. */
export function workingFolder(pid: number | undefined): string | undefined {
  return whileAlive(() => readlinkSync(`/proc/${pid}/cwd`)) || undefined;
}

function whileAlive(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}

function fromProc(): Process[] {
  const bootedAt = Date.now() - uptime() * 1000;
  return readdirSync('/proc').flatMap((pid) => {
    const read = (file: string): string => whileAlive(() => readFileSync(`/proc/${pid}/${file}`, 'utf8'));
    const stat = /^\d+$/.test(pid) ? read('stat') : '';
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const birth = fields[19];
    if (birth === undefined || fields[0] === 'Z') return [];
    return {
      pid: Number(pid),
      parent: Number(fields[1]),
      foreground: Number(fields[5]),
      terminal: terminalOf(Number(fields[4])),
      title: stat.slice(stat.indexOf('(') + 1, stat.lastIndexOf(')')),
      birth,
      startedAt: Math.round(bootedAt + Number(birth) * MS_PER_CLOCK_TICK),
      command: () => {
        // A program that has set its own title leaves padding where its arguments were.
        const line = read('cmdline');
        return { argv: line.replace(/\0+$/, '').split('\0'), exact: line !== '' && !line.endsWith('\0\0') };
      },
      memoryKb: () => Number(/^VmRSS:\s*(\d+)/m.exec(read('status'))?.[1] ?? 0),
    };
  });
}

/** From Linux's device number. */
function terminalOf(device: number): string | undefined {
  const [major, minor] = [(device >> 8) & 0xfff, (device & 0xff) | ((device >> 12) & 0xfff00)];
  if (major === PTS_MAJOR) return `pts/${minor}`;
  return device === 0 ? undefined : `tty${minor}`;
}

export async function fromPs(): Promise<Process[]> {
  const columns = ['pid', 'ppid', 'tpgid', 'rss', 'tty', 'stat', 'lstart', 'args'].flatMap((name) => [
    '-o',
    `${name}=`,
  ]);
  const output = await run('ps', ['-Aww', ...columns], { env: { ...process.env, LC_ALL: 'C' } });
  return output.split('\n').flatMap((line) => {
    const [pid, parent, foreground, rss, tty, state, ...rest] = line.trim().split(/\s+/);
    if (state === undefined || state.startsWith('Z')) return [];
    const startedAt = Date.parse(rest.slice(0, 5).join(' '));
    const argv = rest.slice(5);
    return {
      pid: Number(pid),
      parent: Number(parent),
      foreground: Number(foreground),
      terminal: tty?.startsWith('?') ? undefined : tty,
      title: argv[0] ?? '',
      birth: String(startedAt),
      startedAt,
      command: () => commandOfWords(argv),
      memoryKb: () => Number(rss),
    };
  });
}

/** Puts together the path of the program, and of a script that it runs, where `ps` has split one at a space. */
export function commandOfWords(words: string[]): ReturnType<Process['command']> {
  const argv = [...words];
  for (const at of [0, 1]) {
    const pathOf = (end: number): string => argv.slice(at, end + 1).join(' ');
    const ends = argv[at]?.startsWith('/') ? [...argv.keys()].slice(at, at + MAX_WORDS_IN_PATH) : [];
    const end = ends.find((each) => statFile(pathOf(each)));
    if (end !== undefined) argv.splice(at, end - at + 1, pathOf(end));
  }
  return { argv, exact: argv.slice(1).every((arg) => arg.startsWith('-')), spaced: true };
}
