import { join } from 'node:path';
import { relaySchema, type SpawnRecipe } from '../../src/config/schema.ts';
import { type Abilities, NO_ABILITIES, type Observation } from '../../src/domain/observation.ts';
import { redact } from '../../src/domain/redact.ts';
import { clip, errorMessage } from '../../src/domain/text.ts';
import { familyOf } from '../../src/relays/broker/launch.ts';
import { recipeFor } from '../../src/relays/broker/observe.ts';
import type { Agent, Backend } from './backends/backend.ts';
import { BrokerBackend } from './backends/broker.ts';
import { TmuxBackend } from './backends/tmux.ts';
import { CodexSessions } from './codex/sessions.ts';
import { placeOf } from './context/place.ts';
import { Dialogs } from './dialogs/dialogs.ts';
import { Inbox } from './dialogs/inbox.ts';
import { ScreenDialogs } from './dialogs/screens.ts';
import { terminalsOf } from './dialogs/terminals.ts';
import { discover } from './discovery/index.ts';
import { HookGatherer } from './hooks/gatherer.ts';
import { HookQueue } from './hooks/queue.ts';
import type { Journal } from './journal.ts';
import { recipeIn } from './recipes.ts';
import { Refusal } from './refusal.ts';
import type { Roster } from './roster.ts';
import { Secrets } from './secrets.ts';
import type { HostSettings } from './settings.ts';
import { TrackerLine } from './tracker-line.ts';
import { Watcher } from './watcher.ts';

const MAX_TASK_SHOWN_CHARS = 2000;

/** The host's agents, as its API presents them: those it has seen, and those it is configured to start. */
export class Fleet {
  readonly settings: HostSettings;
  readonly journal: Journal;
  readonly watcher: Watcher;
  readonly secrets = new Secrets();
  readonly line = new TrackerLine();
  readonly dialogs: Dialogs;
  readonly inbox: Inbox;
  readonly codex: CodexSessions;
  readonly hooks: HookGatherer;
  readonly screens = new ScreenDialogs(terminalsOf(this));
  /** The start, stop or restart under way for an agent. */
  readonly actions = new Map<string, Promise<unknown>>();
  readonly #backends: Backend[] = [];
  readonly #relay = relaySchema.parse({ id: 'host' });

  constructor(settings: HostSettings, journal: Journal) {
    this.settings = settings;
    this.journal = journal;
    this.dialogs = new Dialogs(this.line, settings.allowAnswers === true);
    this.dialogs.add(this.screens);
    this.inbox = new Inbox(journal);
    this.hooks = new HookGatherer(new HookQueue(join(settings.stateDir, 'hooks.jsonl')), this.inbox, (opened) =>
      this.line.tell(opened),
    );
    if (settings.broker) this.#backends.push(new BrokerBackend(settings.broker, journal, this.secrets));
    if (settings.tmux) this.#backends.push(new TmuxBackend(settings.tmux, journal, settings));
    const roster = (): Roster => this.watcher.roster;
    const { everyAgentOf } = settings;
    if (everyAgentOf)
      this.#backends.push(...discover(everyAgentOf, { settings, journal, secrets: this.secrets, roster }));
    this.#relay.agents = settings.agents;
    this.watcher = new Watcher(settings, journal, this.#backends, this.secrets);
    this.codex = new CodexSessions(roster(), settings, () => this.dialogs.changed());
    this.dialogs.add(this.codex);
    if (!settings.readOnly) this.inbox.add(this.codex);
  }

  /** Everyone, by a fresh list. A back end that is down is an error, never an empty fleet. */
  async list(): Promise<Agent[]> {
    await this.watcher.refresh().catch((error: unknown) => {
      throw new Refusal('unavailable', errorMessage(error));
    });
    await this.codex.keepUp();
    return this.known();
  }

  /** Everyone, as of the last list. */
  known(): Agent[] {
    const { roster } = this.watcher;
    const unseen = Object.entries(this.settings.agents)
      .filter(([name, { spawn }]) => spawn && !name.includes('*') && !roster.get(name))
      .map(([name]) => name);
    const source = unseen.length > 0 && (this.#backends.find((each) => each.present) ?? this.#backends[0])?.kind;
    const waiting = unseen.flatMap((name): Agent[] =>
      source ? [{ name, process: 'released', source, startedAt: 0, runSeq: 0 }] : [],
    );
    return [...roster.all(), ...waiting];
  }

  async find(name: string): Promise<Agent> {
    const agent = (await this.list()).find((each) => each.name === name);
    if (!agent) throw new Refusal('not_found', `There is no agent "${name}".`);
    return agent;
  }

  /** A fresh read of one agent's terminal. It waits for an action under way, so that `runId` tells how that went. */
  async look(name: string): Promise<Observation> {
    await Promise.allSettled([this.actions.get(name)]);
    const agent = await this.find(name);
    return { ...this.describe(agent), ...(await this.watcher.look(name)) };
  }

  /** How it was launched, or else how it is configured to be. */
  recipeOf({ name, recipe, cwd }: Agent): SpawnRecipe | undefined {
    const configured = recipeFor(this.#relay, name);
    if (!recipe) return configured && recipeIn(cwd, configured);
    return recipeIn(cwd, { ...recipe, task: recipe.task ?? configured?.task });
  }

  taskOf(agent: Agent): string | undefined {
    const task = this.recipeOf(agent)?.task;
    return task && clip(redact(task), MAX_TASK_SHOWN_CHARS);
  }

  describe(agent: Agent): Observation {
    const { name, runId, sessionId, cli } = agent;
    // The gap in the middle of a restart is no exit.
    const isRestarting = this.actions.has(name) && agent.intent?.to === 'start';
    const state = isRestarting ? { process: 'running' as const, unread: true } : { process: agent.process };
    return {
      name,
      ...state,
      runId,
      sessionId,
      cli: cli && redact(cli),
      place: placeOf(agent),
      can: { ...this.abilitiesOf(agent), inbox: (!this.settings.readOnly && this.inbox.reaches(agent)) || undefined },
    };
  }

  abilitiesOf(agent: Agent): Abilities {
    if (this.settings.readOnly || agent.source === 'terminal' || !this.watcher.backendOf(agent.source))
      return NO_ABILITIES;
    const input = agent.process === 'running' ? agent.input : 'none';
    const recipe = this.recipeOf(agent);
    return {
      type: input === 'terminal',
      message: input === 'terminal' || input === 'messages',
      stop: true,
      start: recipe !== undefined,
      resume: recipe !== undefined && !agent.isBlank && familyOf(recipe.cli) !== undefined,
    };
  }
}
