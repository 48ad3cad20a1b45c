import { join, resolve } from 'node:path';
import type { SpawnRecipe } from '../../../src/config/schema.ts';
import { SECOND } from '../../../src/domain/duration.ts';
import { errorMessage } from '../../../src/domain/text.ts';
import { type BrokerAgent, BrokerApi, hasTerminal, runIdOf } from '../../../src/relays/broker/api.ts';
import { changedAgents, messagesOf, type News, readNews } from '../../../src/relays/broker/events.ts';
import { commandLineFor, spawnRequestFor } from '../../../src/relays/broker/launch.ts';
import type { Key, Launch } from '../../../src/relays/client.ts';
import { agentCliIn, isHeadless } from '../agent-clis.ts';
import type { Journal } from '../journal.ts';
import type { Secrets } from '../secrets.ts';
import { isInteractiveShell, type ProcessTable, workingFolder } from '../system/processes.ts';
import type { Agent, Backend, Sighting, View } from './backend.ts';
import { hasLiveBroker, logPathOf, readConnection, readContinuityNote, readRecipes } from './broker-files.ts';
import { TerminalLog } from './terminal-log.ts';

/** Below the tracker's own default, so that it hears the cause and not just a timeout. */
const TIMEOUT_MS = 4 * SECOND;

export interface BrokerSetup {
  folder: string;
  /** The first that has a connection file is the broker's. */
  stateDirs: string[];
  /** Whether a missing broker is a fault even before it has had any agents. */
  required: boolean;
  /** Where it is one of several, whose agents may have the same names. */
  among?: { id: string; hostName(ownName: string): string };
}

/** Agents of an Agent Relay broker. Its address and key change at each start, so they are read for every request. */
export class BrokerBackend implements Backend {
  readonly kind = 'agent-relay';
  readonly #setup: BrokerSetup;
  readonly #journal: Journal;
  readonly #secrets: Secrets;
  readonly #logs = new Map<string, TerminalLog>();
  #listed = new Map<string, Pick<View, 'atShell' | 'contextPercentLeft'>>();
  #stateDir = '';

  constructor(setup: BrokerSetup, journal: Journal, secrets: Secrets) {
    this.#setup = setup;
    this.#journal = journal;
    this.#secrets = secrets;
  }

  get present(): boolean {
    return this.#setup.stateDirs.some(hasLiveBroker);
  }

  async list(known: Agent[], processes: ProcessTable): Promise<Sighting[]> {
    const isExpected = this.#setup.required || known.some((agent) => agent.process === 'running');
    if (!isExpected && !this.present) return [];
    const api = this.#api();
    const { listed, news } = await this.#ask(api).catch((error: unknown) => {
      throw new Error(`The Agent Relay broker is not answering. ${errorMessage(error)}`);
    });
    const runs = new Map(known.map((agent) => [agent.name, agent.recipe && agent.runId]));
    const isNew = listed.some((agent) => runs.get(agent.name) !== runIdOf(agent));
    const recipes = isNew ? readRecipes(this.#stateDir) : new Map<number, SpawnRecipe>();

    const sightings = new Map<string, Sighting>();
    for (const name of [...runs.keys(), ...changedAgents(news)]) {
      const ending = news.endings.get(name);
      if (ending) sightings.set(name, { name, process: ending });
    }
    this.#listed = new Map(listed.map((agent) => [agent.name, statusOf(agent, processes)]));
    for (const agent of listed) {
      sightings.set(agent.name, this.#sightingOf(agent, recipes.get(agent.workerPid ?? 0), processes));
    }
    this.#recordMessages([...sightings.keys()], news);
    return [...sightings.values()];
  }

  async view({ name, process, input }: Agent): Promise<View | undefined> {
    if (process !== 'running') return undefined;
    const known = { ...this.#listed.get(name), continuityNote: readContinuityNote(this.#stateDir, name) };
    if (input === 'messages') return known;
    const api = this.#api();
    const personAttached = await api.isDrivenByHand(name);
    const snapshot = await api.screen(name);
    if (typeof snapshot !== 'object') return undefined;
    return { ...known, personAttached, screen: this.#logs.get(name)?.withDimStyle(snapshot) ?? snapshot };
  }

  async readLog({ name }: Agent, ending: boolean): Promise<void> {
    const path = logPathOf(this.#stateDir, name);
    if (!path || !this.#stateDir) return;
    const log = this.#logs.get(name) ?? new TerminalLog(this.#journal, this.#hostName(name));
    this.#logs.set(name, log);
    await log.read(path, ending);
    if (ending) this.#logs.delete(name);
  }

  write({ name, input, cli }: Agent, text: string): Promise<void> {
    return input === 'messages' ? this.#api().send(name, text) : this.#api().type(name, text, cli);
  }

  press({ name }: Agent, key: Key | number): Promise<void> {
    return typeof key === 'number' ? this.#api().input(name, String(key)) : this.#api().press(name, key);
  }

  stop({ name }: Agent): Promise<void> {
    return this.#api().release(name);
  }

  async start(name: string, recipe: SpawnRecipe, launch: Launch): Promise<boolean> {
    const api = this.#api();
    // A connected broker keeps the name of an agent that has exited until it is released.
    await api.release(name);
    await api.spawn(spawnRequestFor(name, recipe, launch));
    return commandLineFor(recipe, launch).task === undefined;
  }

  /** The list comes before the events, so that an agent missing from it has its ending among them. */
  async #ask(api: BrokerApi): Promise<{ listed: BrokerAgent[]; news: News }> {
    const all = await api.list();
    const news = await readNews(api, this.#journal.recall('broker', this.#setup.among?.id));
    const listed: BrokerAgent[] = [];
    for (const agent of all) {
      // 9.1.6 goes on listing a dead agent until its screen is asked for.
      const isDoubtful = news.endings.has(agent.name) && hasTerminal(agent);
      // One screen that cannot be read must not fail the whole list.
      const screen = isDoubtful ? await api.screen(agent.name).catch(() => undefined) : undefined;
      if (screen !== 'dead' && screen !== 'unknown') listed.push(agent);
    }
    return { listed, news };
  }

  #sightingOf(agent: BrokerAgent, recipe: SpawnRecipe | undefined, processes: ProcessTable): Sighting {
    const { name, cli, sessionId } = agent;
    const pid = pidOf(agent, processes);
    const cwd = recipe?.cwd ? resolve(this.#setup.folder, recipe.cwd) : undefined;
    const found = agentCliIn(processes.tree(pid));
    const isShell = isInteractiveShell(processes.get(pid)?.command().argv ?? (cli ?? '').split(' '));
    const isUnderShell = isShell && !agentCliIn(processes.tree(processes.foreground(pid)?.pid));
    return {
      name,
      process: 'running',
      runId: runIdOf(agent),
      sessionId,
      cli,
      pid,
      cwd: workingFolder(found?.process.pid) ?? cwd ?? workingFolder(agent.workerPid) ?? (recipe && this.#setup.folder),
      terminal: 'Agent Relay',
      startedAt: processes.get(agent.workerPid)?.startedAt,
      recipe,
      isHeadless: found && isHeadless(found),
      input: hasTerminal(agent) ? (isUnderShell || (found && isHeadless(found)) ? 'none' : 'terminal') : 'messages',
    };
  }

  #recordMessages(names: string[], news: News): void {
    const journal = this.#journal;
    journal.atomically(() => {
      for (const ownName of news.events.length > 0 ? names : []) {
        const name = this.#hostName(ownName);
        const renamed = (party: string): string => (party === ownName ? name : party);
        const messages = messagesOf(news, ownName, Date.now()).map((message) => ({
          ...message,
          from: renamed(message.from),
          to: renamed(message.to),
        }));
        if (messages.length === 0) continue;
        journal.append(name, 'messages', messages);
        journal.keep('messageCount', (journal.recall<number>('messageCount', name) ?? 0) + messages.length, name);
      }
      journal.keep('broker', news.cursor, this.#setup.among?.id);
    });
  }

  #hostName(ownName: string): string {
    return this.#setup.among?.hostName(ownName) ?? ownName;
  }

  #api(): BrokerApi {
    for (const stateDir of this.#setup.stateDirs) {
      const connection = readConnection(stateDir);
      if (!connection) continue;
      this.#stateDir = stateDir;
      this.#secrets.add(connection.apiKey);
      return new BrokerApi(connection, { fetch, timeoutMs: TIMEOUT_MS });
    }
    const path = join(this.#stateDir || (this.#setup.stateDirs[0] ?? ''), 'connection.json');
    throw new Error(`The Agent Relay broker is not running: there is no ${path}`);
  }
}

/** The broker names the agent's own process only once it is ready. */
function pidOf(agent: BrokerAgent, processes: ProcessTable): number | undefined {
  return agent.pid ?? processes.children(agent.workerPid)[0]?.pid;
}

function statusOf(agent: BrokerAgent, processes: ProcessTable): Pick<View, 'atShell' | 'contextPercentLeft'> {
  return { atShell: processes.atShell(pidOf(agent, processes)), contextPercentLeft: agent.context_budget_pct };
}
