import { randomUUID } from 'node:crypto';
import type { SpawnRecipe } from '../../../src/config/schema.ts';
import { MINUTE, SECOND } from '../../../src/domain/duration.ts';
import { errorMessage } from '../../../src/domain/text.ts';
import { renderScreen } from '../../../src/reading/terminal/render.ts';
import { commandLineFor } from '../../../src/relays/broker/launch.ts';
import { type Key, type Launch, ROWS_CLEARED } from '../../../src/relays/client.ts';
import type { Journal } from '../journal.ts';
import { liveLines, recordLog } from '../log.ts';
import { endProcesses, ProcessTable } from '../system/processes.ts';
import { discardInput } from '../system/tty.ts';
import type { Agent, Backend, Sighting, View } from './backend.ts';
import { literal, NAME_OPTION, type Pane, Tmux } from './tmux-client.ts';
import { shellLineOf, startCommandOf } from './tmux-commands.ts';
import { readPaneLog } from './tmux-log.ts';
import { isAgentPane, isShellPane, nameOf, sightingOf, type TmuxSetup } from './tmux-panes.ts';

/** A terminal left attached overnight is not a person. One used this recently is. */
const PERSON_LINGERS_MS = 5 * MINUTE;
/** tmux refuses a command line of 16 kB. A handoff that would pass this is typed afterwards. */
const MAX_COMMAND_BYTES = 14_000;
const KEY_NAMES: Record<Key, string[]> = {
  enter: ['Enter'],
  escape: ['Escape'],
  clear: Array(ROWS_CLEARED).fill('C-u'),
};
const PANE_STATE = '#{pane_width} #{pane_height} #{cursor_x} #{cursor_y} #{||:#{pane_in_mode},#{pane_synchronized}}';

/** Where an agent was last seen. It keeps its name when its window is renamed. */
interface Place {
  name: string;
  pane: string;
  session: string;
  isShell: boolean;
}

/** Agents in tmux, one to a pane. */
export class TmuxBackend implements Backend {
  readonly kind = 'tmux';
  readonly present = true;
  readonly #setup: TmuxSetup;
  readonly #journal: Journal;
  readonly #tmux: Tmux;
  readonly #logReadAt = new Map<string, number>();
  #panes = new Map<string, Pane & { atShell: boolean }>();

  constructor(setup: TmuxSetup, journal: Journal) {
    this.#setup = setup;
    this.#journal = journal;
    this.#tmux = new Tmux(setup.socket);
  }

  async list(known: Agent[]): Promise<Sighting[]> {
    const all = await this.#tmux.panes().catch((error: unknown) => {
      if (this.#setup.patterns.length === 0 && errorMessage(error).endsWith('is not installed')) return [];
      throw error;
    });
    // Read after the panes, so that a pane opened just now has its process in the table.
    const processes = all.length > 0 ? await ProcessTable.read() : new ProcessTable([]);
    // The journal may also hold the places of another server's agents.
    const isOurs = ({ name }: Place): boolean => !this.#setup.choose || known.some((agent) => agent.name === name);
    const places = this.#journal.recallAll<Place>('place').filter(isOurs);
    const panes = new Map<string, Pane & { atShell: boolean }>();
    const nameByPane = new Map(places.map((place) => [place.pane, place.name]));
    const isPlaced = (pane: Pane): number => Number(nameByPane.has(keyOf(pane)));
    const sightings: Sighting[] = [];
    for (const pane of all.toSorted((a, b) => isPlaced(b) - isPlaced(a))) {
      const placed = places.find((place) => place.pane === keyOf(pane));
      const wanted = await this.#nameFor(pane, processes, placed);
      if (wanted === undefined) continue;
      const name = panes.has(wanted) ? `${wanted}-${pane.id.slice(1)}` : wanted;
      const place = { name, pane: keyOf(pane), session: pane.session, isShell: isShellPane(pane, processes) };
      this.#journal.keep('place', place, name);
      panes.set(name, { ...pane, atShell: processes.atShell(Number(pane.pid)) });
      const before = known.find((agent) => agent.name === name);
      sightings.push(await sightingOf(name, pane, processes, before));
    }
    this.#panes = panes;
    // A crash leaves the shell standing, so a shell that is gone from a live server was closed by a person.
    const closed = places.filter(({ name, isShell }) => isShell && all.length > 0 && !panes.has(name));
    return [...sightings, ...closed.map(({ name }): Sighting => ({ name, process: 'released' }))];
  }

  async view({ name }: Pick<Agent, 'name'>): Promise<View | undefined> {
    const pane = this.#panes.get(name);
    if (!pane) return undefined;
    const [clients = '', state = '', text = ''] = await this.#tmux.outputs([
      ['list-clients', '-F', '#{pane_id} #{client_readonly} #{client_activity}'],
      ['display-message', '-p', '-t', pane.id, PANE_STATE],
      ['capture-pane', '-p', '-e', '-t', pane.id],
    ]);
    const [cols = 80, rows = 24, x = 0, y = 0, keysGoElsewhere] = state.split(' ').map(Number);
    const isInUse = clients.split('\n').some((client) => {
      const [id, readOnly, activeAt] = client.split(' ');
      return id === pane.id && readOnly !== '1' && Date.now() - Number(activeAt) * SECOND < PERSON_LINGERS_MS;
    });
    // Wrapping is off, since tmux and the emulator may disagree on a character's width.
    const bytes = `\x1b[?7l${text.replaceAll('\n', '\r\n')}\x1b[${y + 1};${x + 1}H`;
    const screen = await renderScreen(bytes, { cols, rows });
    return { screen, personAttached: isInUse || keysGoElsewhere === 1, atShell: pane.atShell };
  }

  async readLog({ name }: Agent, ending: boolean): Promise<void> {
    const pane = this.#panes.get(name);
    if (!pane) return recordLog(this.#journal, name, liveLines(this.#journal, name), []);
    // tmux tells the time of the last output in whole seconds.
    if (!ending && (Number(pane.activeAt) + 1) * SECOND < (this.#logReadAt.get(name) ?? 0)) return;
    const startedAt = Date.now();
    await readPaneLog(this.#tmux, this.#journal, name, pane, ending);
    this.#logReadAt.set(name, startedAt);
  }

  write({ name }: Agent, text: string): Promise<void> {
    return this.#paste(this.#paneOf(name), text);
  }

  async press({ name, pid }: Agent, key: Key): Promise<void> {
    const pane = this.#paneOf(name);
    // Should the agent die with a whole line unread, the shell below it would run that line.
    if (key === 'enter' && pid !== Number(pane.pid) && discardInput(pane.tty)) {
      throw new Error(`${name} is not reading its terminal, so what was typed has been taken back`);
    }
    await this.#tmux.run([['send-keys', '-t', pane.id, ...KEY_NAMES[key]]]);
  }

  /** Ends the agent's processes and leaves its pane, with its last output, to be started in again. */
  async stop({ name, pid }: Agent): Promise<void> {
    const pane = this.#paneOf(name);
    if (pid === Number(pane.pid)) await this.#tmux.run([['set-option', '-p', '-t', pane.id, 'remain-on-exit', 'on']]);
    else discardInput(pane.tty);
    await endProcesses(pid);
  }

  async start(name: string, recipe: SpawnRecipe, launch: Launch): Promise<boolean> {
    const pane = this.#panes.get(name);
    const { resumeSessionId } = launch;
    const bare = commandLineFor({ ...recipe, task: undefined }, { resumeSessionId });
    const full = commandLineFor(recipe, launch);
    if (pane && pane.dead !== '1' && this.#journal.recall<Place>('place', name)?.isShell) {
      // Its shell has the environment that it needs. Only the recipe is typed there, never the caller's text.
      const line = shellLineOf(recipe.cli, (launch.message ? bare : full).args, recipe.cwd);
      if (!line) throw new Error(`The command of ${name} cannot be typed into a shell safely`);
      if (!pane.atShell || (await this.view({ name }))?.personAttached) {
        throw new Error(`The shell in the pane of ${name} is in use`);
      }
      await this.#tmux.run([['send-keys', '-t', pane.id, 'C-e', 'C-u']]);
      await this.#paste(pane, line);
      await this.#tmux.run([['send-keys', '-t', pane.id, 'Enter']]);
      return false;
    }
    const fits = Buffer.byteLength(full.args.join(' ')) < MAX_COMMAND_BYTES;
    const command = startCommandOf(recipe.cli, (fits ? full : bare).args);
    const where = ['-c', literal(recipe.cwd ?? this.#setup.folder)];
    if (pane) await this.#tmux.run([['respawn-pane', '-k', '-t', pane.id, ...where, '--', ...command]]);
    else await this.#openPane(name, [...where, '--', ...command]);
    return fits && full.task === undefined;
  }

  async #nameFor(pane: Pane, processes: ProcessTable, placed: Place | undefined): Promise<string | undefined> {
    const setup = this.#setup;
    if (!setup.choose) return placed?.name ?? (isAgentPane(pane, processes, setup) ? nameOf(pane) : undefined);
    const name = await setup.choose(pane, processes, placed?.name);
    // The pane has gone over to other work.
    if (placed && name !== placed.name) this.#journal.keep('place', { ...placed, pane: '' }, placed.name);
    return name;
  }

  async #openPane(name: string, rest: string[]): Promise<void> {
    const session = this.#journal.recall<Place>('place', name)?.session ?? 'agents';
    const exists = (await this.#tmux.panes()).some((pane) => pane.session === session);
    const open = exists ? ['new-window', '-t', `=${session}:`] : ['new-session', '-s', literal(session)];
    const printed = ['-d', '-P', '-F', '#{start_time} #{pane_id}', '-n', literal(name)];
    const [server = '', id = ''] = (await this.#tmux.run([[...open, ...printed, ...rest]])).trim().split(' ');
    this.#journal.keep('place', { name, pane: keyOf({ server, id }), session, isShell: false } satisfies Place, name);
    await this.#tmux.run([['set-option', '-p', '-t', id, NAME_OPTION, name]]);
  }

  /**
   * Through a buffer, so that no text is read as part of a tmux command. A program that asks for it gets a bracketed
   * paste, whose letters cannot answer a dialog that has opened since the last look.
   */
  async #paste(pane: Pane, text: string): Promise<void> {
    const buffer = ['-b', `progress-tracker-${randomUUID()}`];
    const paste = ['paste-buffer', '-d', '-p', ...buffer, '-t', pane.id];
    await this.#tmux.run([['load-buffer', ...buffer, '-'], paste], text);
  }

  #paneOf(name: string): Pane {
    const pane = this.#panes.get(name);
    if (!pane) throw new Error(`The pane of ${name} is gone`);
    return pane;
  }
}

/** A new server gives out the old ids again. */
function keyOf({ server, id }: Pick<Pane, 'server' | 'id'>): string {
  return `${server}${id}`;
}
