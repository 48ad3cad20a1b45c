import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SpawnRecipe } from '../../../src/config/schema.ts';
import { MINUTE, SECOND } from '../../../src/domain/duration.ts';
import type { Screen } from '../../../src/domain/observation.ts';
import { errorMessage, matchesPattern } from '../../../src/domain/text.ts';
import { renderScreen } from '../../../src/reading/terminal/render.ts';
import { commandLineFor } from '../../../src/relays/broker/launch.ts';
import { type Key, type Launch, ROWS_CLEARED } from '../../../src/relays/client.ts';
import { agentCliOf, ownProcesses } from '../agent-clis.ts';
import type { Journal } from '../journal.ts';
import { KeyedQueue } from '../keyed-queue.ts';
import { liveLines, recordLog } from '../log.ts';
import { privateFolder } from '../private-files.ts';
import type { HostSettings } from '../settings.ts';
import { endProcesses, isAlive, ProcessTable } from '../system/processes.ts';
import { discardInput, readsKeys } from '../system/tty.ts';
import type { Agent, Backend, Sighting, View } from './backend.ts';
import { literal, NAME_OPTION, type Pane, Tmux } from './tmux-client.ts';
import { launchScriptOf, quote, SCRIPT_ENDING, startCommandOf } from './tmux-commands.ts';
import { Exits, endingOf, sightingWithoutPane } from './tmux-exits.ts';
import { readPaneLog } from './tmux-log.ts';
import { isAgentPane, isShellPane, nameOf, type Place, sightingOf, type TmuxSetup } from './tmux-panes.ts';

/** A terminal left attached overnight is not a person. One used this recently is. */
const PERSON_LINGERS_MS = 5 * MINUTE;
/** tmux refuses a command line of 16 kB. A longer one goes in a script. */
const MAX_COMMAND_BYTES = 14_000;
/** A program that waits for a line has read it by then. */
const READ_MS = 500;
const KEY_NAMES: Record<Key, string[]> = {
  enter: ['Enter'],
  escape: ['Escape'],
  clear: ['C-k', ...Array<string>(ROWS_CLEARED).fill('C-u')],
};
const PANE_STATE = '#{pane_width} #{pane_height} #{cursor_x} #{cursor_y} #{||:#{pane_in_mode},#{pane_synchronized}}';

type Settings = Pick<HostSettings, 'stateDir' | 'readOnly' | 'agents'>;

/** Agents in tmux, one to a pane. */
export class TmuxBackend implements Backend {
  readonly kind = 'tmux';
  readonly present = true;
  readonly #setup: TmuxSetup;
  readonly #journal: Journal;
  readonly #settings: Settings;
  readonly #tmux: Tmux;
  readonly #exits: Exits;
  readonly #queue = new KeyedQueue();
  readonly #logReadAt = new Map<string, number>();
  /** A screen that has not changed is not drawn again. */
  readonly #screens = new Map<string, { capture: string; screen: Screen }>();
  #panes = new Map<string, Pane & { atShell: boolean }>();

  constructor(setup: TmuxSetup, journal: Journal, settings: Settings) {
    this.#setup = setup;
    this.#journal = journal;
    this.#settings = settings;
    this.#tmux = new Tmux(setup.socket);
    this.#exits = new Exits(this.#tmux, settings.stateDir);
  }

  async list(known: Agent[], earlier: ProcessTable): Promise<Sighting[]> {
    const all = await this.#tmux.panes().catch((error: unknown) => {
      if (this.#setup.patterns.length === 0 && errorMessage(error).endsWith('is not installed')) return [];
      throw error;
    });
    // A pane opened just now has no process in the earlier table.
    const isComplete = all.every((pane) => pane.dead === '1' || earlier.get(Number(pane.pid)));
    const processes = isComplete && earlier.isFresh ? earlier : await ProcessTable.read();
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
      panes.set(name, { ...pane, atShell: processes.atShell(Number(pane.pid)) });
      const before = known.find((agent) => agent.name === name);
      const seen = await sightingOf(name, pane, processes, before);
      // tmux has yet to learn the status of a process that ended this instant.
      if (before?.process === 'running' && pane.dead !== '1' && !processes.get(Number(pane.pid))) {
        sightings.push({ name, process: 'running', runId: before.runId, input: 'none' });
        continue;
      }
      const isShell = isShellPane(pane, processes);
      const exit = isShell ? undefined : await this.#watchExit(pane, placed, seen);
      this.#journal.keep(
        'place',
        { name, pane: keyOf(pane), session: pane.session, isShell, exit } satisfies Place,
        name,
      );
      if (seen.process === 'running') sightings.push(seen);
      else if (!isShell) sightings.push({ ...seen, ending: endingOf(pane, before) });
      else sightings.push(this.#isJustAJob(pane, before) ? { name, process: 'released' } : seen);
    }
    this.#panes = panes;
    const gone = known.flatMap((agent) => {
      const place = panes.has(agent.name) ? undefined : places.find(({ name }) => name === agent.name);
      return place ? sightingWithoutPane(agent, place, all[0]?.server) : [];
    });
    return [...sightings, ...gone];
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
    const shown = this.#screens.get(name);
    const screen = shown?.capture === state + text ? shown.screen : await renderScreen(bytes, { cols, rows });
    this.#screens.set(name, { capture: state + text, screen });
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

  async press({ name, pid }: Agent, key: Key | number): Promise<void> {
    const pane = this.#paneOf(name);
    const notReading = new Error(`${name} is not reading its terminal, so what was typed has been taken back`);
    // Should the agent die with a whole line unread, the shell below it would run that line.
    if (key === 'enter' && pid !== Number(pane.pid) && discardInput(pane.tty)) throw notReading;
    // In line mode the terminal shows the text whether or not anything reads it, as under a script that loops.
    const mayGoUnread = key === 'enter' && !(await readsKeys(pane.tty));
    await this.#tmux.run([['send-keys', '-t', pane.id, ...(typeof key === 'number' ? [String(key)] : KEY_NAMES[key])]]);
    if (!mayGoUnread) return;
    await sleep(READ_MS);
    if (isAlive(Number(pane.pid)) && discardInput(pane.tty)) throw notReading;
  }

  async whyNotStart({ name, process }: Agent): Promise<string | undefined> {
    const pane = this.#shellOf(name);
    if (!pane) return undefined;
    const isInUse = (process !== 'running' && !pane.atShell) || (await this.view({ name }))?.personAttached;
    return isInUse ? 'the shell in its pane is in use' : undefined;
  }

  /** Ends the agent's processes and leaves its pane, with its last output, to be started in again. */
  async stop({ name, pid }: Agent): Promise<void> {
    const pane = this.#paneOf(name);
    if (pid === Number(pane.pid)) await this.#exits.keepOpen(pane);
    else discardInput(pane.tty);
    await endProcesses(ownProcesses(await ProcessTable.read(), pid));
  }

  async start(name: string, recipe: SpawnRecipe, launch: Launch, path?: string): Promise<boolean> {
    const { args, task } = commandLineFor(recipe, launch);
    const cwd = recipe.cwd ?? this.#setup.folder;
    const script = (): string[] => {
      const file = join(privateFolder(this.#settings.stateDir, 'launches'), `${randomUUID()}${SCRIPT_ENDING}`);
      writeFileSync(file, launchScriptOf(recipe.cli, args, cwd, path), { mode: 0o600 });
      return ['sh', file];
    };
    const shell = this.#shellOf(name);
    if (shell) {
      // Its shell has the environment that it needs. Only the script's name is typed there, never the caller's text.
      if (!shell.atShell || (await this.view({ name }))?.personAttached) {
        throw new Error(`The shell in the pane of ${name} is in use`);
      }
      await this.#tmux.run([['send-keys', '-t', shell.id, 'C-e', 'C-u']]);
      await this.#paste(shell, script().map(quote).join(' '));
      await this.#tmux.run([['send-keys', '-t', shell.id, 'Enter']]);
      return task === undefined;
    }
    const fits = Buffer.byteLength(args.join(' ')) < MAX_COMMAND_BYTES;
    const rest = ['-c', literal(cwd), '--', ...(fits ? startCommandOf(recipe.cli, args) : script())];
    const pane = this.#panes.get(name);
    const isClosing = pane?.watched === '1';
    if (pane && !isClosing) await this.#tmux.launch(['respawn-pane', '-k', '-t', pane.id, ...rest], path);
    // One at a time, or two agents would both find their session missing, and both make it.
    else await this.#queue.take('open', () => this.#openPane(name, rest, path));
    return task === undefined;
  }

  #shellOf(name: string): (Pane & { atShell: boolean }) | undefined {
    const pane = this.#panes.get(name);
    return pane?.dead !== '1' && this.#journal.recall<Place>('place', name)?.isShell ? pane : undefined;
  }

  /** A command that a person ran in a shell is meant to end, unless they have named it as an agent. */
  #isJustAJob(pane: Pane, agent: Agent | undefined): boolean {
    const isConfigured = Object.keys(this.#settings.agents).some((each) => matchesPattern(each, agent?.name ?? ''));
    return !agent || !(agentCliOf(agent.cli ?? '') || agent.recipe || pane.givenName || isConfigured);
  }

  async #watchExit(pane: Pane, placed: Place | undefined, { process }: Sighting): Promise<Place['exit']> {
    if (placed?.exit?.pid === pane.pid || process !== 'running' || this.#settings.readOnly) return placed?.exit;
    // The pane may have closed by now, and tmux before 3.2 has no hooks for one pane.
    return { pid: pane.pid, path: await this.#exits.watch(pane).catch(() => undefined) };
  }

  async #nameFor(pane: Pane, processes: ProcessTable, placed: Place | undefined): Promise<string | undefined> {
    const setup = this.#setup;
    if (!setup.choose) return placed?.name ?? (isAgentPane(pane, processes, setup) ? nameOf(pane) : undefined);
    const name = await setup.choose(pane, processes, placed?.name);
    // The pane has gone over to other work.
    if (placed && name !== placed.name) this.#journal.keep('place', { ...placed, pane: '' }, placed.name);
    return name;
  }

  async #openPane(name: string, rest: string[], path: string | undefined): Promise<void> {
    const session = this.#journal.recall<Place>('place', name)?.session ?? 'agents';
    const exists = (await this.#tmux.panes()).some((pane) => pane.session === session);
    const open = exists ? ['new-window', '-t', `=${session}:`] : ['new-session', '-s', literal(session)];
    const printed = ['-d', '-P', '-F', '#{start_time} #{pane_id}', '-n', literal(name)];
    const [server = '', id = ''] = (await this.#tmux.launch([...open, ...printed, ...rest], path)).trim().split(' ');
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
