import type * as z from 'zod';
import { SECOND } from '../domain/duration.ts';
import { parseJson } from '../domain/json.ts';
import { segment } from '../domain/paths.ts';
import { hideKnown, redact } from '../domain/redact.ts';
import { clip, errorMessage, oneLine } from '../domain/text.ts';
import { type Fetcher, readCapped } from '../fetching.ts';
import { RelayError, type RelayFault } from './client.ts';
import { faultIn, type Reply } from './reply.ts';

/** A Worker may hold six connections open; a seventh would wait, and its timeout would run meanwhile. */
export const MAX_IN_FLIGHT = 6;
const MAX_REPLY_BYTES = 2 * 1024 * 1024;
const MAX_ERROR_CHARS = 400;
/** Anything shorter would blank out ordinary words. */
const MIN_SECRET_CHARS = 6;

export interface ClientOptions {
  fetch: Fetcher;
  timeoutMs: number;
  /** What the last poll returned. */
  cursor?: unknown;
}

export interface Endpoint {
  /** Without a trailing slash. */
  url: string;
  /** Sent with every request; a later one replaces an earlier one of the same name. All are treated as secrets. */
  headers: Record<string, string>;
}

export interface RelayRequest {
  method?: 'GET' | 'POST' | 'DELETE';
  /** Sent as JSON. */
  body?: unknown;
  maxBytes?: number;
  timeoutMs?: number;
}

/** Requests to one relay. Whatever goes wrong is a `RelayError` that names the cause and holds no secret. */
export class RelayHttp {
  readonly #endpoint: Endpoint;
  readonly #options: ClientOptions;

  constructor(endpoint: Endpoint, options: ClientOptions) {
    this.#endpoint = endpoint;
    this.#options = options;
  }

  /** A successful reply's JSON, checked against `schema`. */
  async json<T>(path: string, schema: z.ZodType<T>, request: RelayRequest = {}): Promise<T> {
    return this.parse(await this.send(path, request), schema);
  }

  /** A successful reply's text. */
  async text(path: string, request: RelayRequest = {}): Promise<string> {
    return this.#accept(await this.send(path, request)).text;
  }

  /** The reply, whatever its status. Throws only when no whole reply came. */
  async send(path: string, request: RelayRequest = {}): Promise<Reply> {
    const route = `${request.method ?? 'GET'} ${path.split('?')[0]}`;
    const timeoutMs = request.timeoutMs ?? this.#options.timeoutMs;
    const abort = new AbortController();
    const expiry = Promise.withResolvers<never>();
    // Raced as well as aborted, since a fetcher need not honour the signal.
    const timer = setTimeout(() => {
      expiry.reject(this.#error('timeout', `The relay did not answer ${route} within ${timeoutMs / SECOND}s`));
      abort.abort();
    }, timeoutMs);
    try {
      return await Promise.race([expiry.promise, this.#exchange(path, route, request, abort.signal)]);
    } catch (error) {
      if (error instanceof RelayError) throw this.#error(error.fault, error.message);
      throw this.#error('network', `Could not reach the relay: ${networkCause(error)}`);
    } finally {
      clearTimeout(timer);
    }
  }

  /** What `json` does with a reply, for a caller that has looked at its status first. */
  parse<T>(reply: Reply, schema: z.ZodType<T>): T {
    const body = parseJson(this.#accept(reply).text);
    if (body === undefined) throw this.#error('bad_reply', `The relay's reply to ${reply.route} is not JSON`);
    const result = schema.safeParse(body);
    if (result.success) return result.data;
    const [problem] = result.error.issues.map((issue) => `${issue.path.join('.') || 'body'}: ${issue.message}`);
    throw this.#error('bad_reply', `The relay's reply to ${reply.route} is not as expected (${problem})`);
  }

  #accept(reply: Reply): Reply {
    const problem = faultIn(reply);
    if (problem) throw this.#error(problem.fault, problem.message);
    return reply;
  }

  async #exchange(path: string, route: string, request: RelayRequest, signal: AbortSignal): Promise<Reply> {
    const headers = new Headers();
    for (const [name, value] of Object.entries(this.#endpoint.headers)) headers.set(name, value);
    const body = request.body === undefined ? undefined : JSON.stringify(request.body);
    if (body) headers.set('content-type', 'application/json');
    // Called unbound: workerd's own fetch refuses any other `this`.
    const { fetch: fetcher } = this.#options;
    const response = await fetcher(this.#endpoint.url + path, {
      method: request.method ?? 'GET',
      headers: Object.fromEntries(headers),
      body,
      // Following a redirect would hand the key to whoever it points at.
      redirect: 'manual',
      signal,
    });
    const { maxBytes = MAX_REPLY_BYTES } = request;
    const { text, whole } = await readCapped(response, maxBytes);
    if (!whole) throw new RelayError('bad_reply', `The relay's reply to ${route} is over ${maxBytes} bytes`);
    return { route, status: response.status, headers: response.headers, text };
  }

  #error(fault: RelayFault, message: string): RelayError {
    const secrets = Object.values(this.#endpoint.headers)
      .flatMap((value) => value.split(/\s+/))
      .filter((word) => word.length >= MIN_SECRET_CHARS && word !== 'Bearer');
    const start = hideKnown(message, secrets)
      .slice(0, 10 * MAX_ERROR_CHARS)
      .replace(/\/\/[^\s/@]+@/g, '//');
    return new RelayError(fault, clip(oneLine(redact(start)), MAX_ERROR_CHARS));
  }
}

/**
 * Runs `read` on each item in order, a few at a time. None starts once `timeoutMs` has passed, so a relay that hangs
 * costs two timeouts at most. `read` deals with its own failures.
 */
export async function readEach<T>(items: T[], timeoutMs: number, read: (item: T) => Promise<void>): Promise<void> {
  const deadline = Date.now() + timeoutMs;
  const queue = items.values();
  const lane = async (): Promise<void> => {
    for (const item of queue) {
      await read(item);
      if (Date.now() >= deadline) return;
    }
  };
  await Promise.all(Array.from({ length: MAX_IN_FLIGHT }, lane));
}

/** An agent's name or id as one segment of a path. */
export function pathSegment(name: string): string {
  // A URL parser folds these into the path, however they are escaped.
  if (/^\.{0,2}$/.test(name)) throw new RelayError('not_found', `An agent named "${name}" cannot be addressed`);
  return segment(name);
}

/** Node hides the reason in `cause`; workerd gives a reference in place of one when a name does not resolve. */
function networkCause(error: unknown): string {
  const cause = error instanceof Error && error.cause instanceof Error && error.cause.message ? error.cause : error;
  const text = errorMessage(cause);
  if (/^internal error/i.test(text)) return 'its address did not resolve, or no secure connection could be made';
  return /^network connection lost/i.test(text) ? 'the connection was refused or lost' : text;
}
