import { randomUUID } from 'node:crypto';
import { errorMessage } from '../../../src/domain/text.ts';
import { findProgram, run } from '../system/run.ts';

/** The pane option that names an agent. The host sets it on the panes that it opens. */
export const NAME_OPTION = '@agent-name';
/** Set on a pane that stays on exit only for the host's sake. */
export const WATCHED_OPTION = '@progress-tracker-watched';

const PANE_FIELDS = {
  id: 'pane_id',
  server: 'start_time',
  pid: 'pane_pid',
  dead: 'pane_dead',
  status: 'pane_dead_status',
  signal: 'pane_dead_signal',
  remainsOnExit: 'remain-on-exit',
  watched: WATCHED_OPTION,
  tty: 'pane_tty',
  folder: 'pane_current_path',
  startCommand: 'pane_start_command',
  session: 'session_name',
  window: 'window_name',
  windowIndex: 'window_index',
  index: 'pane_index',
  windowNamesItself: 'automatic-rename',
  activeAt: 'window_activity',
  givenName: NAME_OPTION,
} as const;
export type Pane = Record<keyof typeof PANE_FIELDS, string>;

const NO_SERVER = /no server running|error connecting to|server exited|no current target|no sessions/;

/** tmux refuses a command line of 16 kB. */
const MAX_READS_TOGETHER = 20;

interface Read {
  commands: string[][];
  resolve(outputs: Promise<string[]>): void;
}

/** One tmux server. Without a socket it is the one that `tmux` itself would use. */
export class Tmux {
  readonly #socket: string[];
  readonly #waiting: Read[] = [];

  constructor(socket: string | undefined) {
    this.#socket = socket === undefined ? [] : [socket.includes('/') ? '-S' : '-L', socket];
  }

  /** tmux gives a new process the PATH of the client that asks for it, so this client is given `path`. */
  async launch(command: string[], path: string | undefined): Promise<string> {
    const tmux = findProgram('tmux', process.env.PATH ?? '') ?? 'tmux';
    return run(tmux, this.#argsOf([command]), { env: { ...process.env, PATH: path ?? process.env.PATH } });
  }

  /** Runs the commands one straight after the other, and gives their output. */
  run(commands: string[][], input?: string): Promise<string> {
    return run('tmux', this.#argsOf(commands), { input });
  }

  /**
   * Each command's output by itself, for commands that only read. Starting tmux costs more than they do, so those asked
   * for at the same moment share one run.
   */
  outputs(commands: string[][]): Promise<string[]> {
    return new Promise((resolve) => {
      if (this.#waiting.push({ commands, resolve }) > 1) return;
      setImmediate(() => {
        while (this.#waiting.length > 0) this.#readTogether(this.#waiting.splice(0, MAX_READS_TOGETHER));
      });
    });
  }

  #readTogether(reads: Read[]): void {
    const together = this.#read(reads.flatMap(({ commands }) => commands));
    let next = 0;
    for (const { commands, resolve } of reads) {
      const from = next;
      next += commands.length;
      const own = together.then((outputs) => outputs.slice(from, from + commands.length));
      // One pane that has closed fails the whole run.
      resolve(reads.length > 1 ? own.catch(() => this.#read(commands)) : own);
    }
  }

  async #read(commands: string[][]): Promise<string[]> {
    const divider = randomUUID();
    const output = await this.run(commands.flatMap((command) => [command, ['display-message', '-p', divider]]));
    return output.split(`${divider}\n`, commands.length).map((part) => part.replace(/\n$/, ''));
  }

  async panes(): Promise<Pane[]> {
    const panes = await this.#listPanes();
    if (!panes.some(({ dead, status, signal }) => dead === '1' && !status && !signal)) return panes;
    // tmux with utempter can miss a process's end, and learns its status only when another child of its own ends.
    await this.run([['run-shell', 'true']]).catch(() => {});
    return this.#listPanes();
  }

  async #listPanes(): Promise<Pane[]> {
    const [between, after] = [randomUUID(), randomUUID()];
    const format = Object.values(PANE_FIELDS).map((field) => `#{${field}}`);
    const output = await this.run([['list-panes', '-a', '-F', format.join(between) + after]]).catch(
      (error: unknown) => {
        if (NO_SERVER.test(errorMessage(error))) return '';
        throw error;
      },
    );
    const records = output.split(`${after}\n`).slice(0, -1);
    const panes = records.map((record) => {
      const values = record.split(between);
      return Object.fromEntries(Object.keys(PANE_FIELDS).map((key, index) => [key, values[index] ?? ''])) as Pane;
    });
    // A window that is linked into several sessions is listed for each.
    return [...new Map(panes.toReversed().map((pane) => [pane.id, pane])).values()].reverse();
  }

  #argsOf(commands: string[][]): string[] {
    // tmux would take a semicolon at the end of an argument for the end of the command.
    const args = commands.flatMap((command) => [';', ...command.map((arg) => arg.replace(/;$/, '\\;'))]).slice(1);
    return ['-u', ...this.#socket, ...args];
  }
}

/** For the arguments that tmux expands as formats, in which `#(…)` would run a command. */
export function literal(text: string): string {
  return text.replaceAll('#', '##');
}
