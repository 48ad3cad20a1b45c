import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import * as z from 'zod';
import { SECOND } from '../../src/domain/duration.ts';
import { clip, oneLine } from '../../src/domain/text.ts';
import {
  PING,
  PING_INTERVAL_MS,
  REPLACED,
  readFrame,
  replyFrames,
  requestFrameSchema,
} from '../../src/relays/monitoring/frames.ts';
import { accessHeaders } from '../local/client.ts';
import { tokenFromEnvironment, UsageError } from '../usage.ts';
import type { HostApi } from './api.ts';

const FIRST_RETRY_MS = SECOND;
const LONGEST_RETRY_MS = 30 * SECOND;
const HANDSHAKE_TIMEOUT_MS = 15 * SECOND;
/** A connection that lasts this long starts the backoff afresh. */
const STEADY_MS = 10 * SECOND;

export interface DialOptions {
  /** The tracker's connect route. */
  url: string;
  /** By the name of their variable. The first that is accepted is used. */
  tokens: [name: string, token: string][];
  headers: Record<string, string>;
  signal: AbortSignal;
  say(text: string): void;
}

/** How one connection, or the try at one, came to its end. */
interface Ending {
  why: string;
  openedAt?: number;
  /** The HTTP status that it was refused with. */
  status?: number;
  replaced?: boolean;
}

export function connectUrl(tracker: string, relay: string | undefined): string {
  const url = URL.canParse(tracker) ? new URL(tracker) : undefined;
  if (!url || !/^(?:http|ws)s?:$/.test(url.protocol)) {
    throw new UsageError(`--connect expects the tracker's address, such as https://tracker.example.com`);
  }
  const base = url.origin + url.pathname.replace(/\/(?:login)?\/*$/, '');
  return `${base}/api/${relay === undefined ? '' : `relays/${encodeURIComponent(relay)}/`}connect`;
}

export type Link = Pick<DialOptions, 'url' | 'tokens' | 'headers'>;

/** How to dial a tracker, with the tokens in the environment. */
export function linkOf(tracker: string, relay: string | undefined): Link {
  const url = connectUrl(tracker, relay);
  const tokens = ['HOST_TOKEN', 'TRACKER_TOKEN'].flatMap((name): DialOptions['tokens'] => {
    const token = tokenFromEnvironment(name);
    return token ? [[name, token]] : [];
  });
  if (tokens.length === 0)
    throw new UsageError("--connect needs HOST_TOKEN set to the relay's apiKey, or TRACKER_TOKEN.");
  return { url, tokens, headers: accessHeaders() };
}

/** The tracker's own address, from that of its connect route. */
export function trackerOf(connectRoute: string): string {
  return connectRoute.replace(/^ws/, 'http').replace(/\/api\/(?:relays\/[^/]+\/)?connect$/, '');
}

/**
 * Keeps a connection to the tracker until `signal`. A refusal at the outset is a mistake in the setup and is thrown; a
 * later one may be a deploy in progress, and is retried.
 */
export async function dial(api: HostApi, options: DialOptions): Promise<void> {
  const { signal, say } = options;
  let [delay, hasConnected, lastSaid] = [FIRST_RETRY_MS, false, ''];
  while (!signal.aborted) {
    const { why, openedAt, status = 500, replaced } = await connectWithAnyToken(api, options);
    if (signal.aborted) return;
    hasConnected ||= openedAt !== undefined;
    if (replaced || (!hasConnected && status < 500 && status !== 429)) throw new UsageError(why);
    if (openedAt !== undefined || why !== lastSaid) say(`${why} Trying again.`);
    if (Date.now() - (openedAt ?? Date.now()) >= STEADY_MS) delay = FIRST_RETRY_MS;
    // The jitter keeps many hosts from coming back in the same instant after a deploy.
    await Promise.allSettled([sleep(delay * (0.5 + Math.random() / 2), undefined, { signal })]);
    [delay, lastSaid] = [Math.min(2 * delay, LONGEST_RETRY_MS), why];
  }
}

async function connectWithAnyToken(api: HostApi, options: DialOptions): Promise<Ending> {
  let refusal = '';
  for (const [, token] of options.tokens) {
    const ending = await connect(api, token, options);
    if (ending.status !== 401) return ending;
    refusal = ending.why;
  }
  return { status: 401, why: `${refusal} The host sent ${options.tokens.map(([name]) => name).join(', then ')}.` };
}

function connect(api: HostApi, token: string, { url, headers, signal, say }: DialOptions): Promise<Ending> {
  const socket = new WebSocket(url, {
    headers: { ...headers, Authorization: `Bearer ${token}` },
    handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
  });
  const ending: Ending = { why: '' };
  const giveUp = (why: string): void => {
    ending.why ||= why;
    socket.terminate();
  };
  const stop = (): void => giveUp('Stopped.');
  let isHeard = true;
  const pings = setInterval(() => {
    if (!isHeard) return giveUp('The tracker has stopped answering.');
    isHeard = false;
    if (socket.readyState === WebSocket.OPEN) socket.send(PING);
  }, PING_INTERVAL_MS);
  signal.addEventListener('abort', stop);

  socket.on('open', () => {
    ending.openedAt = Date.now();
    say(`Connected to ${new URL(url).origin}.`);
  });
  socket.on('message', (data: Buffer) => {
    isHeard = true;
    void answer(api, socket, data.toString());
  });
  socket.on('unexpected-response', (_, response) => {
    ending.status = response.statusCode;
    void refusalIn(response).then(giveUp);
  });
  socket.on('error', (error: NodeJS.ErrnoException) => {
    ending.why ||= `Cannot reach the tracker: ${oneLine(error.message) || error.code}.`;
  });
  return new Promise((resolve) => {
    socket.on('close', (code) => {
      clearInterval(pings);
      signal.removeEventListener('abort', stop);
      if (code !== REPLACED) return resolve({ ...ending, why: ending.why || 'The connection to the tracker closed.' });
      resolve({ replaced: true, why: 'Another host has connected as this relay. Give each host a relay of its own.' });
    });
  });
}

async function answer(api: HostApi, socket: WebSocket, data: string): Promise<void> {
  const request = readFrame(requestFrameSchema, data);
  if (!request) return;
  const { id, method, path } = request;
  const body = method === 'POST' ? request.body : undefined;
  const tell = (frame: string): void => socket.send(frame);
  const response = await api.request(`http://host${path}`, { method, body }, { linked: true, tell });
  const head = { id, status: response.status, contentType: response.headers.get('Content-Type') ?? 'text/plain' };
  for (const frame of replyFrames(head, await response.text())) socket.send(frame);
}

async function refusalIn(response: IncomingMessage): Promise<string> {
  const schema = z.object({ error: z.object({ message: z.string() }) });
  const message = readFrame(schema, await text(response).catch(() => ''))?.error.message;
  if (message) return `The tracker refused the connection. ${clip(oneLine(message), 500)}`;
  return `The address answered HTTP ${response.statusCode}, and not as a tracker does.`;
}
