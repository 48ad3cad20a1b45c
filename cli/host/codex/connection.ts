import { once } from 'node:events';
import { connect } from 'node:net';
import { WebSocket } from 'ws';
import * as z from 'zod';
import { within } from '../../../src/deadline.ts';
import { SECOND } from '../../../src/domain/duration.ts';
import { parseJson } from '../../../src/domain/json.ts';

const TIMEOUT_MS = 4 * SECOND;
/** These come for every word that a model or a command writes. */
const UNWANTED = [
  'item/agentMessage/delta',
  'item/plan/delta',
  'item/reasoning/textDelta',
  'item/reasoning/summaryTextDelta',
  'item/commandExecution/outputDelta',
  'turn/diff/updated',
];

const messageSchema = z.object({
  id: z.union([z.number(), z.string()]).optional(),
  method: z.string().optional(),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
});
type Message = z.infer<typeof messageSchema>;

/** A notification, or with an `id` a request that any client may answer. */
export type News = Pick<Message, 'id' | 'params'> & { method: string };

/** The daemon said no, so nothing was done. */
export class Declined extends Error {}

/** JSON-RPC with Codex's daemon, over a WebSocket on its Unix socket. */
export class Connection {
  readonly #socket: WebSocket;
  readonly #waiting = new Map<Message['id'], (reply: Message) => void>();
  #lastId = 0;

  private constructor(path: string, onNews: (news: News) => void) {
    this.#socket = new WebSocket('ws://localhost/', {
      createConnection: () => connect(path),
      perMessageDeflate: false,
    });
    // An error is followed by `close`.
    this.#socket.on('error', () => {}).on('close', () => onNews({ method: 'closed' }));
    this.#socket.on('message', (data: Buffer) => {
      const message = messageSchema.safeParse(parseJson(data.toString())).data;
      if (message?.method) onNews({ ...message, method: message.method });
      else if (message) this.#waiting.get(message.id)?.(message);
    });
  }

  /** Undefined when no daemon is running. */
  static async open(path: string, onNews: (news: News) => void): Promise<Connection | undefined> {
    const connection = new Connection(path, onNews);
    try {
      await within(TIMEOUT_MS, "Codex's daemon", once(connection.#socket, 'open'));
      const capabilities = { experimentalApi: true, optOutNotificationMethods: UNWANTED };
      await connection.call('initialize', { clientInfo: { name: 'progress-tracker', version: '1' }, capabilities });
      connection.#send({ method: 'initialized' });
      return connection;
    } catch (error) {
      connection.close();
      if (['ENOENT', 'ECONNREFUSED'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
      throw error;
    }
  }

  async call(method: string, params: object): Promise<unknown> {
    const id = ++this.#lastId;
    const reply = new Promise<Message>((resolve) => this.#waiting.set(id, resolve));
    try {
      this.#send({ id, method, params });
      const { result, error } = await within(TIMEOUT_MS, "Codex's daemon", reply);
      if (error) throw new Declined(`Codex's daemon refused ${method}: ${error.message}`);
      return result;
    } finally {
      this.#waiting.delete(id);
    }
  }

  reply(id: News['id'], result: object): void {
    this.#send({ id, result });
  }

  close(): void {
    this.#socket.removeAllListeners('close').removeAllListeners('message').terminate();
  }

  #send(message: object): void {
    if (this.#socket.readyState !== WebSocket.OPEN) throw new Declined("Codex's daemon has gone");
    this.#socket.send(JSON.stringify(message));
  }
}

/** For a call whose refusal means only that there is nothing to do. */
export function unlessDeclined(error: unknown): undefined {
  if (error instanceof Declined) return undefined;
  throw error;
}
