import type { Abilities, Observation } from '../../domain/observation.ts';
import { type PollRequest, RelayError } from '../client.ts';
import { pathSegment, type RelayHttp, readEach } from '../http.ts';
import { BASE_PATH, type Connection, type Listing } from './spellings.ts';

const LOG_LINES = 100;

/** Whether the message route exists only shows on use, since a trial could reach the agent. */
const CAN: Abilities = { type: false, message: true, stop: true, start: true, resume: false };

/** Every connection, with the logs of as many as the budget allows. */
export async function observeAll(
  http: RelayHttp,
  listing: Listing,
  { priority, budget }: PollRequest,
  timeoutMs: number,
): Promise<Observation[]> {
  const places = new Map(priority.map((name, place) => [name, place]));
  // A new agent goes first. Closed ones that nobody watches go last, since a server may list any number of them.
  const placeOf = ({ name, closing }: Connection): number => places.get(name) ?? (closing ? places.size : -1);
  const toRead = listing.connections
    .toSorted((a, b) => placeOf(a) - placeOf(b))
    .slice(0, Math.max(0, budget - listing.requests));
  const tails = new Map<Connection, string[] | undefined>();
  await readEach(toRead, timeoutMs, async (connection) => {
    tails.set(connection, await readLog(http, listing, connection));
  });
  return listing.connections.map((connection) => observe(connection, tails.get(connection)));
}

export async function observeOne(http: RelayHttp, listing: Listing, name: string): Promise<Observation> {
  const connection = listing.connections.find((each) => each.name === name);
  if (!connection) return { name, process: 'exited', can: { ...CAN, message: false } };
  return observe(connection, await readLog(http, listing, connection));
}

function observe({ id, name, closing, createdAt }: Connection, logTail: string[] | undefined): Observation {
  return {
    name,
    process: closing ? 'exited' : 'running',
    runId: `${id}@${createdAt}`,
    can: { ...CAN, message: !closing },
    ...(logTail ? { logTail } : closing ? {} : { unread: true }),
  };
}

/** Undefined when the read failed, which is not the same as an empty log. */
async function readLog(http: RelayHttp, { spelling }: Listing, { id }: Connection): Promise<string[] | undefined> {
  try {
    const text = await http.text(`${BASE_PATH[spelling]}/connections/${pathSegment(id)}/logs?lines=${LOG_LINES}`);
    const lines = text.split(/\r?\n/);
    if (lines.at(-1) === '') lines.pop();
    return lines.slice(-LOG_LINES);
  } catch (error) {
    if (error instanceof RelayError) return undefined;
    throw error;
  }
}
