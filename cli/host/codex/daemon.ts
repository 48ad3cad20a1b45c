import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { type Decision, pendingFor } from '../../../src/domain/dialog.ts';
import type { Pending } from '../../../src/domain/pending.ts';
import { Refusal } from '../refusal.ts';
import { Connection, Declined, type News, unlessDeclined } from './connection.ts';
import { type FileChange, fileChangeSchema, type Request, readRequest } from './requests.ts';
import { familyOfThread, readThreads, type Thread, turnUnderWay } from './threads.ts';

const KEPT_CHANGES = 50;

const newsSchema = z.looseObject({ threadId: z.string().optional() });

interface OpenRequest extends Request {
  id: News['id'];
  pending: Pending;
}

export interface DaemonListener {
  threadsChanged(): void;
  dialogsChanged(): void;
}

/** The daemon in which plain `codex` runs every session. Each method touches one session and its subagents. */
export class Daemon {
  threads: Thread[] = [];
  readonly #path: string;
  readonly #listener: DaemonListener;
  #connection: Connection | undefined;
  #requests: OpenRequest[] = [];
  #changes: FileChange[] = [];
  #wanted = new Set<string>();
  readonly #followed = new Set<string>();

  constructor(codexHome: string, listener: DaemonListener) {
    this.#path = `${codexHome}/app-server-control/app-server-control.sock`;
    this.#listener = listener;
  }

  /** Brings `threads` up to date. With no daemon running there are none. */
  async read(recheckPorts: boolean): Promise<void> {
    this.#connection ??= await Connection.open(this.#path, (news) => this.#hear(news));
    this.threads = this.#connection ? await readThreads(this.#connection, this.threads, recheckPorts) : [];
  }

  /** Hears the requests of these sessions, and lets go of the rest, which the daemon may then unload. */
  async follow(sessions: string[]): Promise<void> {
    this.#wanted = new Set(sessions.flatMap((id) => familyOfThread(id, this.threads)));
    for (const threadId of this.#followed) {
      if (this.#wanted.has(threadId)) continue;
      this.#followed.delete(threadId);
      this.#drop((request) => request.threadId === threadId);
      await this.#connection?.call('thread/unsubscribe', { threadId }).catch(unlessDeclined);
    }
    for (const { id, isBlank } of this.threads) if (!isBlank) await this.#subscribe(id);
  }

  pendingOf(session: string): Pending | undefined {
    const ids = familyOfThread(session, this.threads);
    return this.#requests.find(({ threadId }) => ids.includes(threadId))?.pending;
  }

  async answer(pendingId: string, decision: Decision): Promise<void> {
    const open = (): OpenRequest => {
      const request = this.#requests.find(({ pending }) => pending.id === pendingId);
      if (!request) throw new Refusal('conflict', 'that dialog is no longer open');
      return request;
    };
    // A refusal has no room for its reason, which therefore goes first, to be read with it.
    const reason = decision.kind === 'deny' ? decision.reason : undefined;
    const isUnheard = reason !== undefined && !(await this.#steer(open().threadId, reason));
    const request = open();
    // An agent that has not heard why would go on, and try another way to the same end.
    const reply = request.replyTo(isUnheard ? { kind: 'deny' } : decision);
    if (reply) this.#connection?.reply(request.id, reply);
    else await this.#interrupt(request.threadId);
    this.#drop((each) => each === request);
  }

  /** A message from the user, which joins a turn under way or begins one. False when the daemon would not take it. */
  async say(threadId: string, text: string): Promise<boolean> {
    const daemon = this.#connection;
    return daemon !== undefined && this.#put(threadId, text, await turnUnderWay(daemon, threadId));
  }

  /** Ends a session's turn and the commands that it has running, which both outlive its terminal. */
  async endWork(session: string): Promise<void> {
    for (const threadId of familyOfThread(session, this.threads)) {
      if (this.threads.find(({ id }) => id === threadId)?.isBlank !== false) continue;
      await this.#interrupt(threadId);
      await this.#connection?.call('thread/backgroundTerminals/clean', { threadId });
    }
  }

  close(): void {
    this.#connection?.close();
    this.#connection = undefined;
    this.#followed.clear();
    this.threads = [];
    this.#drop(() => true);
  }

  /** Words for the turn under way, which never begin another. */
  async #steer(threadId: string, text: string): Promise<boolean> {
    const expectedTurnId = this.#connection && (await turnUnderWay(this.#connection, threadId));
    return expectedTurnId !== undefined && this.#put(threadId, text, expectedTurnId);
  }

  async #put(threadId: string, text: string, expectedTurnId: string | undefined): Promise<boolean> {
    const params = { threadId, input: [{ type: 'text', text }], expectedTurnId };
    const method = expectedTurnId ? 'turn/steer' : 'turn/start';
    return (await this.#connection?.call(method, params).catch(unlessDeclined)) !== undefined;
  }

  async #interrupt(threadId: string): Promise<void> {
    const daemon = this.#connection;
    const turnId = daemon && (await turnUnderWay(daemon, threadId));
    if (!daemon || !turnId) return;
    await daemon.call('turn/interrupt', { threadId, turnId }).catch(async (error: unknown) => {
      // The turn may have just ended by itself.
      if (!(error instanceof Declined) || (await turnUnderWay(daemon, threadId))) throw error;
    });
  }

  /** The daemon then sends any request that is waiting. It declines until the session has begun its transcript. */
  async #subscribe(threadId: string): Promise<void> {
    if (!this.#wanted.has(threadId) || this.#followed.has(threadId)) return;
    this.#followed.add(threadId);
    await this.#connection
      ?.call('thread/resume', { threadId, excludeTurns: true })
      .catch(() => this.#followed.delete(threadId));
  }

  #hear({ id, method, params }: News): void {
    const { threadId, requestId, item, status } = newsSchema.safeParse(params).data ?? {};
    const request = id === undefined ? undefined : readRequest(method, params, this.#changes);
    if (request && !this.#requests.some((each) => each.id === id)) {
      this.#requests.push({ ...request, id, pending: pendingFor(randomUUID(), request.dialog, true) });
      this.#listener.dialogsChanged();
    } else if (method === 'serverRequest/resolved') {
      this.#drop((each) => each.id === requestId);
    } else if (method === 'item/started') {
      const change = fileChangeSchema.safeParse({ ...(item as object), threadId }).data;
      if (change) this.#changes = [...this.#changes, change].slice(-KEPT_CHANGES);
    } else if (method === 'thread/status/changed' && threadId) {
      if ((status as { type?: string } | undefined)?.type === 'active') void this.#subscribe(threadId);
      this.#listener.threadsChanged();
    } else if (method === 'thread/started' || method === 'thread/closed' || method === 'closed') {
      if (method === 'closed') this.close();
      if (threadId && this.#followed.delete(threadId)) this.#drop((each) => each.threadId === threadId);
      this.#listener.threadsChanged();
    }
  }

  #drop(which: (request: OpenRequest) => boolean): void {
    if (!this.#requests.some(which)) return;
    this.#requests = this.#requests.filter((request) => !which(request));
    this.#listener.dialogsChanged();
  }
}
