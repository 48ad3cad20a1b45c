import { PING_INTERVAL_MS } from '../src/relays/monitoring/frames.ts';

/** A hook that waits for a person's answer to one dialog, or for a reminder to one agent. */
export type Held = { dialog: string } | { agent: string };

const TAG = 'hook';
/** The Worker that holds a hook pings as a host does. */
const MAX_SILENCE_MS = 4 * PING_INTERVAL_MS;

/** Hooks wait in the Worker, each with a hibernating WebSocket to this object, which sleeps meanwhile. */
export class HeldHooks {
  readonly #ctx: DurableObjectState;

  constructor(ctx: DurableObjectState) {
    this.#ctx = ctx;
  }

  /** It takes the place of an earlier hook that waits for the same thing. */
  accept(held: Held): Response {
    for (const socket of this.#waitingFor(held)) release(socket);
    const { 0: theirs, 1: ours } = new WebSocketPair();
    this.#ctx.acceptWebSocket(ours, [TAG]);
    ours.serializeAttachment({ held, at: Date.now() });
    return new Response(null, { status: 101, webSocket: theirs });
  }

  owns(socket: WebSocket): boolean {
    return this.#ctx.getTags(socket).includes(TAG);
  }

  all(): Held[] {
    return this.#open().flatMap((socket) => attachmentOf(socket)?.held ?? []);
  }

  /** Sends the hook what it waited for, if it is still there. Without a value it is only let go. */
  reply(held: Held, value?: object): boolean {
    const [socket] = this.#waitingFor(held);
    if (!socket) return false;
    if (value) socket.send(JSON.stringify(value));
    release(socket);
    return true;
  }

  /** What the hook was waiting for, unless we had let it go. */
  onClose(socket: WebSocket): Held | undefined {
    const held = attachmentOf(socket)?.held;
    release(socket);
    return held;
  }

  #waitingFor(held: Held): WebSocket[] {
    return this.#open().filter((socket) => JSON.stringify(attachmentOf(socket)?.held) === JSON.stringify(held));
  }

  #open(): WebSocket[] {
    return this.#ctx.getWebSockets(TAG).filter((socket) => {
      const lastHeard = this.#ctx.getWebSocketAutoResponseTimestamp(socket) ?? attachmentOf(socket)?.at;
      return socket.readyState === WebSocket.OPEN && Date.now() - Number(lastHeard) < MAX_SILENCE_MS;
    });
  }
}

function attachmentOf(socket: WebSocket): { held: Held; at: number } | null {
  return socket.deserializeAttachment();
}

function release(socket: WebSocket): void {
  if (socket.readyState === WebSocket.CLOSED) return;
  socket.serializeAttachment(null);
  socket.close(1000, 'Released.');
}
