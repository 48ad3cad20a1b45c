import type { Decision } from '../../../src/domain/dialog.ts';
import { SECOND } from '../../../src/domain/duration.ts';
import type { Pending } from '../../../src/domain/pending.ts';
import { errorMessage } from '../../../src/domain/text.ts';
import { familyOf } from '../../../src/relays/broker/launch.ts';
import { agentCliIn, ownProcesses } from '../agent-clis.ts';
import type { Agent } from '../backends/backend.ts';
import type { AnswerChannel, MessageChannel } from '../dialogs/channel.ts';
import { KeyedQueue } from '../keyed-queue.ts';
import { Refusal } from '../refusal.ts';
import type { Roster } from '../roster.ts';
import type { HostSettings } from '../settings.ts';
import { holdingsOf } from '../system/holdings.ts';
import { ProcessTable } from '../system/processes.ts';
import { Daemon } from './daemon.ts';
import { type Client, threadOf } from './threads.ts';

/** The daemon tells of most changes. A client that is still starting, or that has died, it does not. */
const RECHECK_MS = { settled: 30 * SECOND, starting: SECOND };
const STARTING_MS = 30 * SECOND;
/** A `codex` that holds one of these open runs its session itself. */
const OWN_SESSION = /\/(?:rollout-[^/]+\.jsonl|thread-writer-locks\/[^.][^/]*\.lock)$/;

/** Ties each plainly started Codex to its session in the shared daemon, and reaches it there. */
export class CodexSessions implements AnswerChannel, MessageChannel {
  readonly name = "Codex's socket";
  readonly #roster: Roster;
  readonly #daemon: Daemon;
  readonly #queue = new KeyedQueue();
  readonly #say: HostSettings['say'];
  #complaint: string | undefined;
  #matched: string[] = [];
  #runs = '';
  #dueAt = 0;

  constructor(roster: Roster, { cliHomes, say }: Pick<HostSettings, 'cliHomes' | 'say'>, dialogsChanged: () => void) {
    this.#roster = roster;
    this.#say = say;
    this.#daemon = new Daemon(cliHomes.codex ?? '', { dialogsChanged, threadsChanged: () => this.#makeDue() });
  }

  /** A daemon that does not answer leaves what was known. That is printed once, not at every try. */
  async keepUp(): Promise<void> {
    const complaint = await this.#identify().then(() => undefined, errorMessage);
    if (complaint && complaint !== this.#complaint)
      this.#say(`Cannot list the sessions in Codex's daemon. ${complaint}`);
    this.#complaint = complaint ?? this.#complaint;
  }

  /** Call before an agent is stopped or started. It throws a `Refusal` if that could touch the wrong session, or miss its own. */
  async endWork({ name }: Agent): Promise<void> {
    const before = this.#roster.get(name);
    if (!before || !isCodex(before)) return;
    const refuse = (why: string): Refusal => new Refusal('conflict', `${name} was left as it is: ${why}.`);
    try {
      this.#makeDue();
      await this.#identify();
    } catch (error) {
      throw refuse(`its work may go on in Codex's daemon, which cannot be asked. ${errorMessage(error)}`);
    }
    const { inDaemon, sessionId, process } = this.#roster.get(name) ?? before;
    if (inDaemon === 'unknown' && (process === 'running' || this.#daemon.threads.some(({ strayAt }) => strayAt))) {
      throw refuse("which of the sessions in Codex's daemon is its own cannot be told");
    }
    if (inDaemon !== 'known' || !sessionId) return;
    const holder = this.#roster.all().find((each) => each.name !== name && this.#sessionOf(each) === sessionId);
    const thread = this.#daemon.threads.find(({ id }) => id === sessionId);
    if (holder || (process !== 'running' && thread && thread.strayAt === undefined)) {
      throw refuse(`its session is open in ${holder?.name ?? 'another terminal'}`);
    }
    await this.#daemon.endWork(sessionId);
  }

  pendingOf(agent: Agent): Pending | undefined {
    const session = this.#sessionOf(agent);
    return session === undefined ? undefined : this.#daemon.pendingOf(session);
  }

  answer(_: Agent, pendingId: string, decision: Decision): Promise<void> {
    return this.#daemon.answer(pendingId, decision);
  }

  reaches(agent: Agent): boolean {
    return this.#sessionOf(agent) !== undefined;
  }

  async send(agent: Agent, { text }: { text: string }): Promise<boolean> {
    const session = this.#sessionOf(agent);
    return session !== undefined && !this.pendingOf(agent) && (await this.#daemon.say(session, text));
  }

  async close(): Promise<void> {
    await this.#queue.finish();
    this.#daemon.close();
  }

  /** Sets `sessionId` and `inDaemon` on the roster's Codex agents. */
  #identify(): Promise<void> {
    return this.#queue.take('identify', async () => {
      const agents = this.#roster.all().filter((agent) => agent.process === 'running' && isCodex(agent));
      const runs = agents.map(({ runId }) => runId).join();
      if (runs === this.#runs && Date.now() < this.#dueAt) return;
      const isStarting = agents.some(
        ({ inDaemon, startedAt }) => inDaemon !== 'known' && Date.now() - startedAt < STARTING_MS,
      );
      const haveRunsChanged = runs !== this.#runs;
      [this.#runs, this.#dueAt] = [runs, Date.now() + RECHECK_MS[isStarting ? 'starting' : 'settled']];
      if (agents.length === 0 && !this.#roster.all().some(({ inDaemon }) => inDaemon)) return this.#daemon.close();
      await this.#daemon.read(haveRunsChanged);
      this.#matched = await this.#match(agents, await ProcessTable.read());
      await this.#daemon.follow(this.#matched);
    });
  }

  #makeDue(): void {
    this.#dueAt = 0;
  }

  #sessionOf({ process, inDaemon, sessionId }: Agent): string | undefined {
    const isLoaded = this.#daemon.threads.some(({ id }) => id === sessionId);
    return process === 'running' && inDaemon === 'known' && isLoaded ? sessionId : undefined;
  }

  /** Gives the sessions that have an agent. */
  async #match(agents: Agent[], processes: ProcessTable): Promise<string[]> {
    const { threads } = this.#daemon;
    if (threads.length === 0) return [];
    const clients = new Map<Agent, Client>();
    const openPorts = new Set<number | undefined>();
    for (const agent of agents) {
      const own = ownProcesses(processes, agent.pid).flatMap((each) => agentCliIn([each]) ?? []);
      const held = (await Promise.allSettled(own.map(({ process }) => holdingsOf(process.pid)))).flatMap((each) =>
        each.status === 'fulfilled' ? each.value : [],
      );
      for (const port of held.flatMap(({ allPorts }) => allPorts)) openPorts.add(port);
      if (held.length === 0 || held.some(({ files }) => files.some((file) => OWN_SESSION.test(file)))) continue;
      const resumed = own[0]?.argv.find((_, at, argv) => argv[at - 1] === 'resume');
      clients.set(agent, { ports: held.flatMap(({ ports }) => ports), resumed });
    }
    if (openPorts.size === 0) for (const port of (await holdingsOf(process.pid)).allPorts) openPorts.add(port);
    for (const thread of threads) {
      // One that was resumed by its id has a client all the same, so its time as a stray has not begun.
      const since = this.#matched.includes(thread.id) ? undefined : thread.strayAt;
      thread.strayAt = openPorts.has(thread.port) ? undefined : (since ?? Date.now());
    }

    return agents.flatMap((agent) => {
      const client = clients.get(agent);
      const thread = client && threadOf(client, [...clients.values()], threads);
      if (this.#roster.get(agent.name)?.runId !== agent.runId || !processes.get(agent.pid)) return [];
      if (typeof thread === 'object') {
        const { id, cwd, isBlank } = thread;
        this.#roster.update(agent.name, { inDaemon: 'known', sessionId: id, cwd, isBlank });
        return id;
      }
      if (thread) this.#roster.update(agent.name, { inDaemon: 'unknown', sessionId: undefined });
      else if (agent.inDaemon === 'unknown') this.#roster.update(agent.name, { inDaemon: undefined });
      return [];
    });
  }
}

function isCodex({ cli = '' }: Agent): boolean {
  return familyOf(cli) === 'codex';
}
