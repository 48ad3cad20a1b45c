import * as z from 'zod';
import { within } from '../deadline.ts';
import { HOUR } from '../domain/duration.ts';
import { parseJson } from '../domain/json.ts';
import { errorMessage } from '../domain/text.ts';
import type { Fetcher } from '../fetching.ts';
import { readCapped, retryAfterMs } from '../fetching.ts';
import type { ModelRequest } from './provider.ts';

const MAX_REPLY_BYTES = 256 * 1024;
const MAX_RETRY_AFTER_MS = HOUR;

export interface Fault {
  outcome:
    | 'timeout'
    | 'network'
    | 'too_large'
    | 'auth'
    | 'quota'
    | 'rate_limited'
    | 'overloaded'
    | 'server_error'
    | 'rejected';
  detail: string;
  retryAfterMs?: number;
}

/** The providers send these with a 400 or a 429, like a bad request or a limit that clears by itself. */
const OUT_OF_CREDIT = /insufficient_quota|(?:spend|usage)_limit|credit[ _]balance|API usage limits/;

const errorBodySchema = z.object({ error: z.object({ message: z.string() }) });

function outcomeOf(status: number, body: string): Fault['outcome'] {
  if (status === 401 || status === 403 || body.includes('API_KEY_INVALID')) return 'auth';
  if (status === 402 || OUT_OF_CREDIT.test(body)) return 'quota';
  if (status === 429) return 'rate_limited';
  if (status === 503 || status === 529) return 'overloaded';
  return status >= 500 ? 'server_error' : 'rejected';
}

function faultOf({ status, headers }: Response, body: string): Fault {
  const message = errorBodySchema.safeParse(parseJson(body)).data?.error.message;
  // Gemini gives the wait in the body.
  const wait = retryAfterMs(
    headers.get('retry-after') ?? /"retryDelay": ?"([\d.]{1,20})s"/.exec(body)?.[1],
    Date.now(),
  );
  return {
    outcome: outcomeOf(status, body),
    detail: message ? `HTTP ${status}: ${message}` : `HTTP ${status}`,
    retryAfterMs: wait && Math.min(wait, MAX_RETRY_AFTER_MS),
  };
}

/** One request for an SDK to make. Its deadline, its size limit and the names of its faults are the same for all. */
export class Exchange {
  /** Why the request failed, whatever the SDK made of it. */
  fault?: Fault;
  readonly #fetcher: Fetcher;
  readonly #abort = new AbortController();

  constructor(fetcher: Fetcher) {
    this.#fetcher = fetcher;
  }

  readonly fetch: ModelRequest['fetch'] = async (input, init) => {
    // Called unbound: workerd's own fetch refuses any other `this`.
    const fetcher = this.#fetcher;
    const url = input instanceof Request ? input.url : String(input);
    try {
      // A redirect would carry the key to another host.
      const response = await fetcher(url, { ...init, redirect: 'manual', signal: this.#abort.signal });
      const { text: body, whole } = await readCapped(response, MAX_REPLY_BYTES);
      if (!whole) this.fault ??= { outcome: 'too_large', detail: `the reply is over ${MAX_REPLY_BYTES} bytes` };
      else if (!response.ok) this.fault ??= faultOf(response, body);
      else return new Response(body, { headers: { 'content-type': 'application/json' } });
    } catch (error) {
      this.fault ??= { outcome: 'network', detail: errorMessage((error instanceof Error && error.cause) || error) };
    }
    throw new Error(this.fault.detail);
  };

  /** Rejects at the deadline even if the SDK or the fetcher ignores the abort. */
  async finish<T>(work: Promise<T>, timeoutMs: number): Promise<T> {
    const [settled] = await within(timeoutMs, 'The model', Promise.allSettled([work])).catch((error: unknown) => {
      this.fault ??= { outcome: 'timeout', detail: errorMessage(error) };
      this.#abort.abort();
      throw error;
    });
    if (settled.status === 'rejected') throw settled.reason;
    return settled.value;
  }
}
