import { userInfo } from 'node:os';
import * as z from 'zod';
import { SECOND } from '../../src/domain/duration.ts';
import { parseJson } from '../../src/domain/json.ts';
import { clip, errorMessage, oneLine } from '../../src/domain/text.ts';
import { Failure, tokenFromEnvironment, UsageError } from '../usage.ts';
import { listRunning } from './running.ts';

/** A command waits while the tracker types to an agent. */
const TIMEOUT_MS = 60 * SECOND;

const refusalSchema = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

/** For the `--help` of each command that calls `connect`. */
export const URL_HELP =
  'The tracker, with TRACKER_TOKEN set. Default: TRACKER_URL, or the one that "up" or "serve" runs here';

export interface TrackerAddress {
  url: string;
  token?: string;
  /** The relay of this machine's agents, where that is known. */
  relay?: string;
}

/** The tracker said no. The message is its own. */
export class Refused extends Failure {
  readonly status: number;
  readonly code: string;

  constructor(status: number, { code, message }: z.infer<typeof refusalSchema>['error']) {
    super(clip(oneLine(message), 1000));
    this.status = status;
    this.code = code;
  }
}

/** A tracker's address as a person may paste it, such as from the sign-in page. */
export function trackerUrl(text: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw new UsageError('--url expects an address such as https://tracker.example.com, with no password or query');
  }
  return url.origin + url.pathname.replace(/\/(?:login)?\/*$/, '');
}

/** The tracker at `given` or `TRACKER_URL`, or else the one running here. A recorded token goes only to its own address. */
export function findTracker(given?: string): TrackerAddress | undefined {
  const named = given ?? (process.env.TRACKER_URL || undefined);
  const url = named === undefined ? undefined : trackerUrl(named);
  const here = listRunning().filter(({ tracker }) => tracker && (url === undefined || tracker.url === url));
  const address = url ?? here[0]?.tracker?.url;
  if (address === undefined) return undefined;
  const same = here.filter(({ tracker }) => tracker?.url === address);
  const recorded = same.find(({ tracker }) => tracker?.token)?.tracker?.token;
  const fromShell = tokenFromEnvironment('TRACKER_TOKEN') ?? tokenFromEnvironment('TRACKER_READ_TOKEN');
  // With no address named, a token in the shell is probably some other tracker's.
  const token = url === undefined ? (recorded ?? fromShell) : (fromShell ?? recorded);
  return { url: address, token, relay: same.find(({ relay }) => relay)?.relay };
}

/** What gets a request past Cloudflare Access. */
export function accessHeaders(): Record<string, string> {
  const [id, secret] = [tokenFromEnvironment('CF_ACCESS_CLIENT_ID'), tokenFromEnvironment('CF_ACCESS_CLIENT_SECRET')];
  return id && secret ? { 'CF-Access-Client-Id': id, 'CF-Access-Client-Secret': secret } : {};
}

/** A client for `findTracker`'s answer. Throws, with what to do, where there is no tracker or no token. */
export function connect(given?: string): TrackerClient {
  const address = findTracker(given);
  if (!address) throw new Failure('No tracker is running here. Start one with "progress-tracker up", or give --url.');
  if (!address.token) throw new UsageError(`Set TRACKER_TOKEN to the token of the tracker at ${address.url}.`);
  return new TrackerClient(address);
}

/** Calls a tracker's API. Whatever goes wrong is thrown as a `Failure`, which prints as one sentence. */
export class TrackerClient {
  readonly address: TrackerAddress;

  constructor(address: TrackerAddress) {
    this.address = address;
  }

  get<Reply>(path: string): Promise<Reply> {
    return this.#call('GET', path);
  }

  post<Reply>(path: string, body: object): Promise<Reply> {
    return this.#call('POST', path, JSON.stringify(body));
  }

  async #call<Reply>(method: string, path: string, body?: string): Promise<Reply> {
    const { url, token } = this.address;
    const headers = {
      ...accessHeaders(),
      Authorization: `Bearer ${token}`,
      ...(body && { 'Content-Type': 'application/json', 'X-Actor': userName() }),
    };
    // The token is for this address alone, so a redirect is not followed.
    const init = { method, headers, body, redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT_MS) } as const;
    const { status, ok, reply } = await fetch(url + path, init)
      .then(async (response) => ({ status: response.status, ok: response.ok, reply: parseJson(await response.text()) }))
      .catch((error: Error) => {
        throw new Failure(`Cannot reach the tracker at ${url}: ${errorMessage(error.cause ?? error)}`);
      });
    if (ok && reply !== undefined) return reply as Reply;
    const refusal = refusalSchema.safeParse(reply).data;
    if (refusal) throw new Refused(status, refusal.error);
    throw new Failure(`${url} answered HTTP ${status}, and not as a tracker does.`);
  }
}

/** For the record of who acted. A container's user may have no name. */
function userName(): string {
  try {
    return encodeURIComponent(userInfo().username);
  } catch {
    return '';
  }
}
