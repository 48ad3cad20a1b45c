import { setImmediate as breathe } from 'node:timers/promises';
import type { Session } from '../../../src/clis/cli.ts';
import { createTranscriptReader, type TranscriptReader } from '../../../src/reading/transcripts.ts';
import type { CliHomes } from '../../cli-homes.ts';
import { ownProcesses } from '../agent-clis.ts';
import type { Agent } from '../backends/backend.ts';
import type { Journal } from '../journal.ts';
import type { Roster } from '../roster.ts';
import type { ProcessTable } from '../system/processes.ts';
import type { Position } from '../system/tail.ts';
import { linesBefore, readLines } from './lines.ts';
import { findSession, START_SLACK_MS, transcriptCliOf } from './sessions.ts';
import { Spending } from './spending.ts';

interface Bookmark {
  position: Position;
  /** The run that it was read for. */
  runId: string | undefined;
}

/** Follows each agent's transcripts, and puts their events in the journal. */
export class Transcripts {
  readonly #journal: Journal;
  readonly #roster: Roster;
  readonly #homes: CliHomes;
  readonly #spending: Spending;
  /** By agent, then by path. A reader joins calls with their results, so it lasts as long as its file is followed. */
  readonly #readers = new Map<string, Map<string, TranscriptReader>>();

  constructor(journal: Journal, roster: Roster, homes: CliHomes) {
    this.#journal = journal;
    this.#roster = roster;
    this.#homes = homes;
    this.#spending = new Spending(journal);
  }

  /** One at a time for an agent. `close` cuts it short. */
  async read(agent: Agent, processes: ProcessTable): Promise<void> {
    const cli = transcriptCliOf(agent);
    if (!cli) return this.#noteNoWork(agent);
    const aloneSince = this.#aloneSince(agent);
    const pids = ownProcesses(processes, agent.pid).map((each) => each.pid);
    const session = findSession(cli, { agent, home: agent.cliHome ?? this.#homes[cli.name] ?? '', pids, aloneSince });
    if (session) this.#roster.update(agent.name, { sessionId: session.id });
    if (session?.status) this.#roster.update(agent.name, { isBlank: session.paths.length === 0 });

    const readers = this.#readers.get(agent.name) ?? new Map<string, TranscriptReader>();
    this.#readers.set(agent.name, readers);
    // A session that has just been left is read to its end first.
    for (const path of new Set([...readers.keys(), ...(session?.paths ?? [])])) {
      await this.#readFile(agent, cli.name, path, readers);
      if (this.#readers.get(agent.name) !== readers) return;
      if (session?.paths.length && !session.paths.includes(path)) readers.delete(path);
    }
    if (readers.size === 0 && session?.status !== 'busy') this.#noteNoWork(agent);
    if (session?.status) this.#noteStatus(agent, session.status);
    await this.#spending.read(agent, cli.name, session, () => this.#readers.get(agent.name) === readers);
  }

  #aloneSince(agent: Agent): number | undefined {
    const others = this.#roster
      .all()
      .filter((each) => each.name !== agent.name && each.cwd === agent.cwd && each.source !== 'heartbeat')
      .filter((each) => transcriptCliOf(each) === transcriptCliOf(agent));
    if (others.some((each) => each.process === 'running')) return undefined;
    return Math.max(agent.startedAt, ...others.map(({ endedAt = 0 }) => endedAt));
  }

  /** With no screen to show its empty prompt, a CLI that has only been opened would pass for one that has stalled. */
  #noteNoWork({ name, source, startedAt }: Agent): void {
    if (source !== 'terminal' || this.#journal.last(name, 'events', 1).length > 0) return;
    this.#journal.append(name, 'events', [{ kind: 'session_start', at: startedAt }]);
  }

  #noteStatus({ name, runId }: Agent, state: NonNullable<Session['status']>): void {
    const status = `${state} ${runId}`;
    if (this.#journal.recall('status', name) === status) return;
    this.#journal.atomically(() => {
      this.#journal.append(name, 'events', [{ kind: 'status', state, at: Date.now() }]);
      this.#journal.bookmark('status', status, name);
    });
  }

  close(agent: string): void {
    this.#readers.delete(agent);
    this.#spending.close(agent);
  }

  async #readFile(agent: Agent, cli: string, path: string, readers: Map<string, TranscriptReader>): Promise<void> {
    const key = `transcript ${path}`;
    let bookmark = this.#journal.recall<Bookmark>(key, agent.name);
    // A resumed conversation holds what the process before this one did, which is not held against this one.
    const isInherited = agent.isSuccessor && bookmark?.runId !== agent.runId;
    while (this.#readers.get(agent.name) === readers) {
      const tail = readLines(cli, path, bookmark?.position);
      if (!tail) return;
      const reader = readers.get(path) ?? readerAt(cli, path, bookmark?.position.offset ?? 0);
      readers.set(path, reader);
      const events = tail.lines
        .flatMap((line) => reader.read(line))
        .map((event) => ({ ...event, at: event.at ?? Date.now() }))
        // The turn that the host cuts off to stop an agent is no person's Escape.
        .filter((event) => !agent.intent || event.kind !== 'interrupted')
        .filter((event) => !isInherited || event.at >= agent.startedAt - START_SLACK_MS);
      const next = { position: tail.position, runId: agent.runId };
      this.#journal.atomically(() => {
        this.#journal.append(agent.name, 'events', events);
        this.#journal.bookmark(key, next, agent.name);
      });
      if (!tail.more) return;
      bookmark = next;
      await breathe();
    }
  }
}

/** A reader that has seen what came before `offset`, so that it knows the calls still open and the messages told. */
function readerAt(cli: string, path: string, offset: number): TranscriptReader {
  const reader = createTranscriptReader(cli);
  for (const line of linesBefore(cli, path, offset)) reader.read(line);
  return reader;
}
