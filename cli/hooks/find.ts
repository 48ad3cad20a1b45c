import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import * as z from 'zod';
import { listFolder } from '../host/system/files.ts';
import { findTracker } from '../local/client.ts';
import { listRunning } from '../local/running.ts';
import { tokenFromEnvironment } from '../usage.ts';
import { hookFolder, socketFolder } from './script.ts';

export const DEFAULT_URL = 'http://127.0.0.1:8787';
const TIMEOUT_MS = 2000;

const relaySchema = z.object({ relay: z.string(), pushToken: z.string(), tracker: z.string().optional() });
type HostedRelay = z.infer<typeof relaySchema>;

async function ask(socketPath: string): Promise<HostedRelay> {
  const request = get({ socketPath, path: '/relay', signal: AbortSignal.timeout(TIMEOUT_MS) });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  return relaySchema.parse(await json(response));
}

/** The relays that this user's hosts are, as their trackers have told them. */
async function hostedRelays(): Promise<HostedRelay[]> {
  const answers = await Promise.allSettled(listFolder(socketFolder(hookFolder())).map(ask));
  return answers.flatMap((answer) => (answer.status === 'fulfilled' ? [answer.value] : []));
}

export interface FoundTokens {
  push?: string;
  admin?: string;
}

/** What was not given, from the tracker or the host that runs here. A host's token goes only to its own tracker. */
export async function findDestination(given: {
  url?: string;
  relay?: string;
}): Promise<{ url: string; relay: string; tokens: FoundTokens }> {
  const found = findTracker(given.url);
  const hosts = await hostedRelays();
  const url = found?.url ?? hosts.find(({ tracker }) => tracker)?.tracker ?? DEFAULT_URL;
  const wanted = given.relay ?? found?.relay;
  // A tracker does not always know its own address, but a host that has dialled it has recorded that.
  const isDialled = listRunning().some(({ command, tracker }) => command === 'host' && tracker?.url === url);
  const hosted = hosts.find(
    ({ tracker, relay }) => (tracker === url || (isDialled && hosts.length === 1)) && (wanted ?? relay) === relay,
  );
  const tokens = { push: hosted?.pushToken, admin: found?.token ?? tokenFromEnvironment('TRACKER_TOKEN') };
  return { url, relay: wanted ?? hosted?.relay ?? 'main', tokens };
}
