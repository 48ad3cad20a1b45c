import { within } from '../deadline.ts';
import { SECOND } from '../domain/duration.ts';
import { hideKnown, redact } from '../domain/redact.ts';
import { clip, errorMessage, oneLine } from '../domain/text.ts';
import { type Fetcher, readCapped, retryAfterMs } from '../fetching.ts';
import { DeliveryError } from './notifier.ts';

export const SEND_TIMEOUT = 10 * SECOND;
const MAX_REPLY_BYTES = 256 * 1024;
const MAX_QUOTE_CHARS = 200;

export interface Outgoing {
  /** Names the receiver in errors. Its URL cannot, since a webhook's URL is a secret. */
  service: string;
  url: string;
  headers?: Record<string, string>;
  method?: 'GET' | 'DELETE';
  body?: string;
  /** Kept out of errors, should the receiver echo them. */
  secrets?: (string | undefined)[];
}

export interface Reply {
  status: number;
  headers: Headers;
  text: string;
}

/** A request, by default a JSON POST, that must be answered with a 2xx. */
export async function post(fetcher: Fetcher, request: Outgoing): Promise<Reply> {
  const reply = await exchange(fetcher, request);
  if (reply.status < 200 || reply.status > 299) throw refusal(request, reply);
  return reply;
}

/** A request, whatever its status. Redirects are not followed: they would turn a POST into a GET and lose the alert. */
export async function exchange(fetcher: Fetcher, request: Outgoing): Promise<Reply> {
  const headers = new Headers({ 'Content-Type': 'application/json', 'User-Agent': 'progress-tracker' });
  for (const [name, value] of Object.entries(request.headers ?? {})) headers.set(name, value);
  const controller = new AbortController();
  const { method = 'POST', body } = request;
  const init = { method, headers, body, redirect: 'manual', signal: controller.signal } as const;
  try {
    return await within(SEND_TIMEOUT, 'it', fetcher(request.url, init).then(readReply));
  } catch (error) {
    controller.abort();
    const cause = error instanceof Error && error.cause ? errorMessage(error.cause) : '';
    const why = quote(cause || errorMessage(error), request);
    throw new DeliveryError(`${request.service} could not be reached: ${why}`, { permanent: false });
  }
}

export function refusal(request: Outgoing, { status, headers, text }: Reply): DeliveryError {
  const temporary = status >= 500 || status === 408 || status === 425 || status === 429;
  const redirected = status >= 300 && status < 400;
  const isPage = headers.get('Content-Type')?.includes('html') && text.trimStart().startsWith('<');
  const said = isPage ? 'a web page' : quote(text, request);
  const detail = redirected ? 'a redirect, which is not followed. Configure the final address' : said;
  return new DeliveryError(`${request.service} answered ${status}${detail && `: ${detail}`}`, {
    permanent: !temporary,
    retryAfterMs: temporary ? retryAfterMs(headers.get('Retry-After'), Date.now()) : undefined,
  });
}

/** Another system's words, fit to be stored and shown. */
export function quote(text: string, { url, secrets = [] }: Partial<Outgoing> = {}): string {
  const { pathname = '', search = '' } = (url && URL.parse(url)) || {};
  const known = [url, pathname, search, ...secrets].flatMap((secret) => (secret && secret.length > 1 ? [secret] : []));
  return clip(oneLine(redact(hideKnown(text, known))), MAX_QUOTE_CHARS);
}

async function readReply(response: Response): Promise<Reply> {
  const { text } = await readCapped(response, MAX_REPLY_BYTES);
  return { status: response.status, headers: response.headers, text };
}
