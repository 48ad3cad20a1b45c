import { cliWith } from '../../src/clis/index.ts';
import { within } from '../../src/deadline.ts';
import { MINUTE, SECOND } from '../../src/domain/duration.ts';
import type { Observation } from '../../src/domain/observation.ts';
import { errorMessage } from '../../src/domain/text.ts';
import { ownProcesses } from './agent-clis.ts';
import type { Agent, Backend, Sighting, View } from './backends/backend.ts';
import { Folders } from './context/folders.ts';
import { Locks } from './context/locks.ts';
import { Transcripts } from './context/transcripts.ts';
import { wasQuit } from './endings.ts';
import type { Journal } from './journal.ts';
import { KeyedQueue } from './keyed-queue.ts';
import { Roster } from './roster.ts';
import type { Secrets } from './secrets.ts';
import type { HostSettings } from './settings.ts';
import { environmentOf } from './system/owners.ts';
import { ProcessTable } from './system/processes.ts';

/** Between polls, each round reads the logs of this many agents, in turn. */
const LOGS_PER_ROUND = 10;
/** Once no agent has had news for this long, the rounds are spaced out. */
const QUIET_AFTER_MS = 20 * SECOND;
const QUIET_GAP_MS = 3.5 * SECOND;
/** A longer backlog is left to be read meanwhile, and its agent is `unread`. */
const TRANSCRIPT_PATIENCE_MS = SECOND / 2;
/** With no tracker polling, nothing else would store what has been read. */
const SAVE_INTERVAL_MS = MINUTE;

/** What is true only at the moment of reading, and so is not kept in the journal. */
export type Reading = Pick<Observation, 'screen' | 'personAttached' | 'atShell' | 'memoryMb' | 'unread'>;

/** Reads the agents and their files into the journal. */
export class Watcher {
  readonly roster: Roster;
  readonly #settings: HostSettings;
  readonly #journal: Journal;
  readonly #backends: Backend[];
  readonly #secrets: Secrets;
  readonly #transcripts: Transcripts;
  readonly #locks: Locks;
  readonly #folders: Folders;
  readonly #queue = new KeyedQueue();
  readonly #complaints = new Map<string, string>();
  /** The agents whose transcripts are being read. */
  readonly #backlogs = new Set<string>();
  #news = { head: 0, at: Date.now() };
  #listedAt = 0;
  #nextLog = 0;
  #savedAt = Date.now();
  #nextList: Promise<void> | undefined;
  #processes = new ProcessTable([]);

  constructor(settings: HostSettings, journal: Journal, backends: Backend[], secrets: Secrets) {
    this.roster = new Roster(journal);
    this.#settings = settings;
    this.#journal = journal;
    this.#backends = backends;
    this.#secrets = secrets;
    this.#transcripts = new Transcripts(journal, this.roster, settings.cliHomes);
    this.#locks = new Locks(journal, this.roster, settings.recoverStaleLocks);
    this.#folders = new Folders([settings.stateDir, ...(settings.broker?.stateDirs ?? [])]);
  }

  backendOf(source: Agent['source']): Backend | undefined {
    return this.#backends.find((backend) => backend.kind === source);
  }

  /** Brings the roster up to date, by a list begun after this call. Throws when a back end cannot be reached. */
  refresh(): Promise<void> {
    this.#nextList ??= this.#queue.take('list', () => {
      this.#nextList = undefined;
      return this.#list();
    });
    return this.#nextList;
  }

  /** What must be done between polls: recipes, messages and log lines do not wait to be asked for. */
  async keepUp(): Promise<void> {
    if (this.#journal.head !== this.#news.head) this.#news = { head: this.#journal.head, at: Date.now() };
    if (Date.now() - this.#news.at > QUIET_AFTER_MS && Date.now() - this.#listedAt < QUIET_GAP_MS) return;
    await this.#tolerate('list the agents', async () => {
      await this.refresh();
      const running = this.roster.all().filter((agent) => agent.process === 'running');
      const first = this.#nextLog < running.length ? this.#nextLog : 0;
      this.#nextLog = first + LOGS_PER_ROUND;
      await Promise.all(running.slice(first, this.#nextLog).map(({ name }) => this.readLog(name)));
      if (Date.now() - this.#savedAt < SAVE_INTERVAL_MS) return;
      this.#savedAt = Date.now();
      this.#journal.save();
    });
  }

  /** Until the next call, agents that share a folder share one reading of it. */
  beginPoll(): void {
    this.#folders.nextRound();
    this.#savedAt = Date.now();
  }

  readLog(name: string, ending = false): Promise<void> {
    return this.#queue.take(`log ${name}`, async () => {
      const agent = this.roster.get(name);
      if (agent?.process !== 'running') return;
      await this.#tolerate(`read the log of ${name}`, () => this.backendOf(agent.source)?.readLog(agent, ending));
    });
  }

  /** The agent's terminal as it is now. */
  async look(name: string): Promise<Reading> {
    await this.readLog(name);
    const agent = this.roster.get(name);
    const backend = agent && this.backendOf(agent.source);
    if (!agent || !backend) return {};
    const view: View | undefined = await this.#tolerate(`read the screen of ${name}`, () => backend.view(agent));
    if (!view) return { unread: agent.process === 'running' || undefined };
    const screen = view.screen && this.#secrets.redactScreen(view.screen);
    this.#journal.setLatest(name, 'screen', screen);
    this.#journal.setLatest(name, 'continuityNote', view.continuityNote);
    this.#journal.setLatest(name, 'contextPercentLeft', view.contextPercentLeft);
    return { screen, personAttached: view.personAttached, atShell: view.atShell };
  }

  /** Its terminal, and all else that tells of it. */
  async read(name: string): Promise<Reading> {
    const reading = await this.look(name);
    const agent = this.roster.get(name);
    if (agent?.process !== 'running') return reading;
    const head = this.#journal.head;
    const isCaughtUp = await this.#readTranscripts(agent);
    const isActive = this.#journal.last(name, 'events', 1, head).length > 0;
    const shared = this.roster.runningIn(agent.cwd).some((other) => other.name !== name);
    const { trail, workspace } = await this.#folders.read(agent, shared, isActive);
    this.#journal.setLatest(name, 'trail', trail);
    this.#journal.setLatest(name, 'workspace', workspace);
    const kilobytes = ownProcesses(this.#processes, agent.pid).reduce((sum, each) => sum + each.memoryKb(), 0);
    return { ...reading, ...(!isCaughtUp && { unread: true }), memoryMb: Math.round(kilobytes / 1024) || undefined };
  }

  finish(): Promise<void> {
    for (const name of this.#backlogs) this.#transcripts.close(name);
    return this.#queue.finish();
  }

  async #list(): Promise<void> {
    this.#listedAt = Date.now();
    this.#processes = await ProcessTable.read();
    for (const backend of this.#backends) {
      const known = this.roster.all().filter((agent) => agent.source === backend.kind);
      const sightings = new Map(known.map(({ name }): [string, Sighting] => [name, { name, process: 'exited' }]));
      for (const seen of await backend.list(known, this.#processes)) sightings.set(seen.name, seen);
      for (const seen of sightings.values()) await this.#see(seen, backend);
    }
    const running = this.roster.all().filter((agent) => agent.process === 'running');
    for (const folder of new Set([this.#settings.folder, ...running.flatMap((agent) => agent.cwd ?? [])])) {
      await this.#tolerate(`handle the heartbeat file in ${folder}`, () => this.#locks.read(folder, Date.now()));
    }
    this.roster.forgetOld(Date.now());
  }

  async #see(seen: Sighting, backend: Backend): Promise<void> {
    const before = this.roster.get(seen.name);
    const isRunning = before?.process === 'running' && before.source !== 'heartbeat';
    // Of two agents with one name, the first keeps it.
    if (before && before.source !== backend.kind && (isRunning || seen.process !== 'running')) return;
    if (isRunning && (seen.process !== 'running' || seen.runId !== before.runId)) {
      await this.readLog(seen.name, true);
      // The log now ends with its last output, which an older screen would seem to come after.
      this.#journal.drop(seen.name, 'screen');
      // Its last words say whether it had finished, so it has not ended until they are read.
      if (seen.process !== 'running' && !(await this.#readTranscripts(before))) return;
      if (seen.process === 'exited' && wasQuit(before, seen, this.#journal, this.#settings.cliHomes)) {
        this.#journal.append(seen.name, 'events', [{ kind: 'session_end', onPurpose: true, at: Date.now() }]);
      }
      this.#transcripts.close(seen.name);
    }
    this.roster.see(seen, backend.kind, Date.now());
    // A shell sets its PATH only after it has started, so it is read again when the CLI takes the shell's place.
    if (seen.pid !== undefined && (seen.pid !== before?.pid || seen.cli !== before.cli)) {
      const env = await environmentOf(seen.pid);
      const { everyAgentOf: home } = this.#settings;
      const cliHome = env && home && cliWith('home', seen.cli)?.home(home, env);
      this.roster.update(seen.name, { path: env?.PATH, cliHome });
    }
  }

  /** Says whether it got to their end. */
  async #readTranscripts(agent: Agent): Promise<boolean> {
    const { name } = agent;
    if (this.#backlogs.has(name)) return false;
    const reading = this.#tolerate(`read the transcript of ${name}`, () =>
      this.#transcripts.read(agent, this.#processes),
    );
    this.#backlogs.add(name);
    const ended = reading.then(() => this.#backlogs.delete(name));
    return within(TRANSCRIPT_PATIENCE_MS, 'A transcript', ended).catch(() => false);
  }

  /** One source that fails must not hide the others. The failure is printed when it begins, not at every try. */
  async #tolerate<Result>(task: string, work: () => Result | Promise<Result>): Promise<Result | undefined> {
    try {
      const result = await work();
      if (this.#complaints.delete(task)) this.#settings.say(`Can ${task} again.`);
      return result;
    } catch (error) {
      const complaint = `Cannot ${task}. ${errorMessage(error)}`;
      if (this.#complaints.get(task) !== complaint) this.#settings.say(complaint);
      this.#complaints.set(task, complaint);
      return undefined;
    }
  }
}
