import { errorMessage } from '../../../src/domain/text.ts';
import type { Agent, Backend, Sighting } from '../backends/backend.ts';
import type { Journal } from '../journal.ts';
import type { ProcessTable } from '../system/processes.ts';

/** Which server an agent is on, and what that server calls it. */
export interface Seat {
  name: string;
  server: string;
  ownName: string;
}

export interface ServerKind {
  kind: Backend['kind'];
  /** The servers to ask. `inUse` are those that agents have been seen on. */
  find(processes: ProcessTable, inUse: string[]): Promise<string[]>;
  open(server: string): Backend;
  /** The host's name for what a server calls `ownName`, where the two can differ. */
  nameOf?(server: string, ownName: string): string;
}

/** Any number of tmux servers, or of brokers, as one back end. One that fails hides none of the others. */
export class Servers implements Backend {
  readonly kind: Backend['kind'];
  readonly present = false;
  readonly #servers: ServerKind;
  readonly #journal: Journal;
  readonly #say: (text: string) => void;
  readonly #backends = new Map<string, Backend>();
  readonly #faults = new Map<string, string>();

  constructor(servers: ServerKind, journal: Journal, say: (text: string) => void) {
    this.kind = servers.kind;
    this.#servers = servers;
    this.#journal = journal;
    this.#say = say;
  }

  async list(known: Agent[], processes: ProcessTable): Promise<Sighting[]> {
    const byServer = Map.groupBy(known, ({ name }) => this.#journal.recall<Seat>('seat', name)?.server ?? '');
    const sightings: Sighting[] = [];
    for (const server of new Set(await this.#servers.find(processes, [...byServer.keys()].filter(Boolean)))) {
      const agents = byServer.get(server) ?? [];
      try {
        const own = agents.map((agent) => this.#seated(agent).agent);
        for (const seen of await this.#backendOf(server).list(own, processes)) {
          const name = this.#servers.nameOf?.(server, seen.name) ?? seen.name;
          this.#journal.keep('seat', { name, server, ownName: seen.name } satisfies Seat, name);
          sightings.push({ ...seen, name });
        }
        this.#faults.delete(server);
      } catch (error) {
        const fault = `Cannot list the agents of ${server}. ${errorMessage(error)}`;
        if (this.#faults.get(server) !== fault) this.#say(fault);
        this.#faults.set(server, fault);
        // They stay as they were, and cannot be read, for as long as their processes live.
        sightings.push(...agents.filter(({ pid }) => processes.get(pid)));
      }
    }
    return sightings;
  }

  view: Backend['view'] = (agent, ...rest) => this.#pass(agent, (backend, own) => backend.view(own, ...rest));
  readLog: Backend['readLog'] = (agent, ...rest) => this.#pass(agent, (backend, own) => backend.readLog(own, ...rest));
  write: Backend['write'] = (agent, ...rest) => this.#pass(agent, (backend, own) => backend.write(own, ...rest));
  press: Backend['press'] = (agent, ...rest) => this.#pass(agent, (backend, own) => backend.press(own, ...rest));
  whyNotStart = (agent: Agent): Promise<string | undefined> =>
    this.#pass(agent, async (backend, own) => backend.whyNotStart?.(own));
  stop: Backend['stop'] = (agent, ...rest) => this.#pass(agent, (backend, own) => backend.stop(own, ...rest));
  start: Backend['start'] = (name, ...rest) => this.#pass({ name }, (backend, own) => backend.start(own.name, ...rest));

  async #pass<Named extends { name: string }, Result>(
    named: Named,
    call: (backend: Backend, own: Named) => Promise<Result>,
  ): Promise<Result> {
    const { server, agent } = this.#seated(named);
    const fault = this.#faults.get(server);
    if (fault) throw new Error(fault);
    return call(this.#backendOf(server), agent);
  }

  #seated<Named extends { name: string }>(named: Named): { server: string; agent: Named } {
    const seat = this.#journal.recall<Seat>('seat', named.name);
    if (!seat) throw new Error(`${named.name} has never been seen running, so there is nowhere to start it`);
    return { server: seat.server, agent: { ...named, name: seat.ownName } };
  }

  #backendOf(server: string): Backend {
    const backend = this.#backends.get(server) ?? this.#servers.open(server);
    this.#backends.set(server, backend);
    return backend;
  }
}
