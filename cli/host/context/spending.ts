import { setImmediate as breathe } from 'node:timers/promises';
import type { Session } from '../../../src/clis/cli.ts';
import { MINUTE, startOf } from '../../../src/domain/duration.ts';
import { plusUsage, type Spent } from '../../../src/domain/usage.ts';
import { loadPricing } from '../../../src/pricing.ts';
import type { Fields } from '../../../src/reading/events/json.ts';
import type { ModelRequest } from '../../../src/reading/usage/format.ts';
import { Ledger, type LedgerState } from '../../../src/reading/usage/ledger.ts';
import { requestsIn } from '../../../src/reading/usage/requests.ts';
import type { Agent } from '../backends/backend.ts';
import type { Journal } from '../journal.ts';
import { statFile } from '../system/files.ts';
import { FILE_START, type Position } from '../system/tail.ts';
import { readLines } from './lines.ts';
import { START_SLACK_MS } from './sessions.ts';

/** A request is told again only while it is among the latest. */
const REQUESTS_KEPT = 8;

/** How far one source has been counted. */
interface Bookmark {
  ledger: LedgerState;
  position?: Position;
  memo?: Fields;
}

/** The session that an agent is in, and since when its tokens are this agent's. */
interface Stay {
  runId?: string;
  sessionId?: string;
  paths: string[];
  floor: number;
  /** The time of the last request counted. */
  latest: number;
}

/**
 * Counts each agent's tokens into the journal, once. A resumed or forked session holds requests from before the agent
 * came to it, which are somebody else's or are counted already.
 */
export class Spending {
  readonly #journal: Journal;
  /** When each agent's session was last looked up. */
  readonly #lookedAt = new Map<string, number>();

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  /** Reads what is new in the agent's transcripts. A session that it has just left is read to its end first. */
  async read(agent: Agent, cli: string, session: Session | undefined, isWanted: () => boolean): Promise<void> {
    const before = this.#stay(agent);
    const left = before.runId === agent.runId && before.sessionId !== session?.id ? before.paths : [];
    for (const path of left) await this.#readFile(agent, cli, path, isWanted);
    if (!session || !isWanted()) return;
    const paths = [...session.paths, ...(session.alsoCounted ?? [])];
    this.#enter(agent, session.id, paths);
    for (const path of paths) await this.#readFile(agent, cli, path, isWanted);
  }

  #enter(agent: Agent, sessionId: string, paths: string[]): void {
    const { name, runId, startedAt } = agent;
    const stay = this.#stay(agent);
    const isSameRun = stay.runId === runId;
    // A CLI may write to its new session a while before it says that it has moved.
    const movedAfter = isSameRun ? (this.#lookedAt.get(name) ?? 0) - MINUTE : 0;
    const hasMoved = !isSameRun || stay.sessionId !== sessionId;
    const floor = hasMoved ? Math.max(startedAt - START_SLACK_MS, stay.latest, movedAfter) : stay.floor;
    this.#lookedAt.set(name, Date.now());
    this.#journal.bookmark('usage', { ...stay, runId, sessionId, paths, floor }, name);
  }

  close(agent: string): void {
    this.#lookedAt.delete(agent);
  }

  /** Unlike its events, a file's tokens are read from its very start. */
  async #readFile(agent: Agent, cli: string, path: string, isWanted: () => boolean): Promise<void> {
    while (isWanted()) {
      const { position = FILE_START, memo = {} } = this.#bookmark(agent, path);
      const tail = statFile(path)?.size === position.offset ? undefined : readLines(cli, path, position);
      if (!tail) return;
      const requests = requestsIn(cli, tail.lines, memo);
      await this.take(agent, path, requests, { position: tail.position, memo });
      if (!tail.more) return;
      await breathe();
    }
  }

  /** Counts requests from one source, which may tell them more than once. */
  async take(agent: Agent, source: string, requests: ModelRequest[], place?: Omit<Bookmark, 'ledger'>): Promise<void> {
    const priceOf = requests.length > 0 ? await loadPricing() : () => null;
    const stay = this.#stay(agent);
    const { floor, recent } = this.#bookmark(agent, source).ledger;
    const ledger = new Ledger(priceOf, {
      floor: Math.max(floor, stay.floor, agent.startedAt - START_SLACK_MS),
      recent,
    });
    const spent = requests.flatMap((request) => ledger.count(request));
    const latest = spent.reduce((time, { at }) => Math.max(time, at), stay.latest);
    this.#journal.atomically(() => {
      this.#journal.append(agent.name, 'spent', byMinute(spent));
      this.#journal.bookmark(`usage ${source}`, { ...place, ledger: ledger.state(REQUESTS_KEPT) }, agent.name);
      this.#journal.bookmark('usage', { ...stay, latest }, agent.name);
    });
  }

  #stay({ name }: Agent): Stay {
    return this.#journal.recall<Stay>('usage', name) ?? { paths: [], floor: 0, latest: 0 };
  }

  #bookmark({ name }: Agent, source: string): Bookmark {
    return this.#journal.recall<Bookmark>(`usage ${source}`, name) ?? { ledger: { floor: 0, recent: [] } };
  }
}

/** Summed, so that days of backlog fit in the journal. Tokens with no price hide no cost that is known. */
function byMinute(spent: Spent[]): Spent[] {
  const minutes = Map.groupBy(spent, ({ at, usage }) => `${startOf(MINUTE, at)} ${usage.costUsd === null}`);
  return [...minutes.values()].map((items) =>
    items.reduce((sum, { at, usage, gauges = sum.gauges }) => ({ at, usage: plusUsage(sum.usage, usage), gauges })),
  );
}
