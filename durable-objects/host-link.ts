import type { Fetcher } from '../src/fetching.ts';
import { RelayError } from '../src/relays/client.ts';
import {
  PING,
  PING_INTERVAL_MS,
  PONG,
  REPLACED,
  type RequestFrame,
  readFrame,
  replyFrameSchema,
} from '../src/relays/monitoring/frames.ts';
import { MAX_POLL_BYTES } from '../src/relays/monitoring/protocol.ts';

const TAG = 'host';
/** A laptop that sleeps sends no close frame, so silence has to count as gone. */
const MAX_SILENCE_MS = 4 * PING_INTERVAL_MS;
const MAX_REPLY_CHARS = 2 * MAX_POLL_BYTES;
const BODYLESS_STATUSES = new Set([204, 205, 304]);

interface Exchange {
  socket: WebSocket;
  body: string;
  finish(outcome: Response | Error): void;
}

/** The tracker's end of a host that has dialled in: HTTP requests carried over a hibernating WebSocket. */
export class HostLink {
  readonly #ctx: DurableObjectState;
  /** Only in memory, which is enough: an object with a request under way does not hibernate. */
  readonly #exchanges = new Map<string, Exchange>();

  constructor(ctx: DurableObjectState) {
    this.#ctx = ctx;
    ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair(PING, PONG));
  }

  /** The newest connection wins, since an older one may be the same host's and dead without our knowing. */
  accept(request: Request): Response {
    if (request.headers.get('Upgrade')?.toLowerCase() !== 'websocket') {
      return Response.json({ error: { code: 'upgrade_required', message: 'Expected a WebSocket.' } }, { status: 426 });
    }
    for (const old of this.#ctx.getWebSockets(TAG)) this.#drop(old, REPLACED, 'Another host has connected.');
    const { 0: theirs, 1: ours } = new WebSocketPair();
    this.#ctx.acceptWebSocket(ours, [TAG]);
    ours.serializeAttachment(Date.now());
    return new Response(null, { status: 101, webSocket: theirs });
  }

  get connected(): boolean {
    return this.#socket() !== undefined;
  }

  readonly fetch: Fetcher = async (url, init = {}) => {
    const socket = this.#socket();
    if (!socket) {
      throw new RelayError('network', 'The host is not connected: "progress-tracker host --connect" is not dialled in');
    }
    const { signal } = init;
    signal?.throwIfAborted();
    const { pathname, search } = new URL(url);
    const frame: RequestFrame = {
      id: crypto.randomUUID(),
      method: init.method === 'POST' ? 'POST' : 'GET',
      path: pathname + search,
      body: typeof init.body === 'string' ? init.body : undefined,
    };
    socket.send(JSON.stringify(frame));
    return new Promise<Response>((resolve, reject) => {
      const abort = (): void => finish(signal?.reason as Error);
      const finish = (outcome: Response | Error): void => {
        this.#exchanges.delete(frame.id);
        signal?.removeEventListener('abort', abort);
        if (outcome instanceof Response) resolve(outcome);
        else reject(outcome);
      };
      signal?.addEventListener('abort', abort);
      this.#exchanges.set(frame.id, { socket, body: '', finish });
    });
  };

  onMessage(_socket: WebSocket, data: string | ArrayBuffer): void {
    const frame = typeof data === 'string' ? readFrame(replyFrameSchema, data) : undefined;
    const exchange = frame && this.#exchanges.get(frame.id);
    if (!frame || !exchange) return;
    exchange.body += frame.part;
    if (exchange.body.length > MAX_REPLY_CHARS) {
      exchange.finish(new RelayError('bad_reply', "The host's reply is too large"));
    } else if (frame.last) {
      const body = BODYLESS_STATUSES.has(frame.status) ? null : exchange.body;
      exchange.finish(new Response(body, { status: frame.status, headers: { 'Content-Type': frame.contentType } }));
    }
  }

  onClose(socket: WebSocket): void {
    this.#drop(socket, 1000, 'Closed.');
  }

  #socket(): WebSocket | undefined {
    return this.#ctx.getWebSockets(TAG).find((socket) => {
      const lastHeard = this.#ctx.getWebSocketAutoResponseTimestamp(socket) ?? socket.deserializeAttachment();
      return socket.readyState === WebSocket.OPEN && Date.now() - Number(lastHeard) < MAX_SILENCE_MS;
    });
  }

  #drop(socket: WebSocket, code: number, reason: string): void {
    for (const exchange of this.#exchanges.values()) {
      if (exchange.socket === socket) exchange.finish(new RelayError('network', 'The host hung up before it answered'));
    }
    if (socket.readyState !== WebSocket.CLOSED) socket.close(code, reason);
  }
}
