import * as z from 'zod';
import { maybe } from '../../domain/json.ts';
import { isMissingRoute, RelayError } from '../client.ts';
import type { RelayHttp } from '../http.ts';
import { HOST_PROTOCOL } from './protocol.ts';

/** `host` is the current spelling with our own host's routes beside it. */
export const spellingSchema = z.enum(['host', 'current', 'older']);
export type Spelling = z.infer<typeof spellingSchema>;

export const BASE_PATH: Record<Spelling, string> = {
  host: '/api/monitoring',
  current: '/api/monitoring',
  older: '/api',
};

const idSchema = z.union([z.string(), z.number()]).transform(String);

/** `last_message_time` is left out: it is on the relay's clock, and activity is not progress. */
const connectionSchema = z
  .object({
    id: idSchema.nullish(),
    agent_id: idSchema.nullish(),
    agent_name: z.string().nullish(),
    status: z.string().nullish(),
    created_at: z.union([z.number(), z.string()]).nullish(),
  })
  .refine((each) => (each.id ?? each.agent_id ?? undefined) !== undefined, 'expected an "id" or an "agent_id"')
  .transform(({ id, agent_id, agent_name, status, created_at }) => {
    const key = id ?? agent_id ?? '';
    return { id: key, name: agent_name || key, closing: status === 'closing', createdAt: created_at ?? '' };
  });
export type Connection = z.infer<typeof connectionSchema>;

const listSchema = z.preprocess(
  (body) => (Array.isArray(body) ? { connections: body } : body),
  z.object({
    connections: z.array(connectionSchema),
    host_protocol: z.unknown().optional(),
    max_task_chars: maybe(z.number()),
  }),
);

export interface Listing {
  spelling: Spelling;
  /** One for each name. */
  connections: Connection[];
  requests: number;
  /** The longest task that a host passes whole to any agent. */
  maxTaskChars?: number;
}

/** Lists the connections in the spelling that worked last time, or else in the other. */
export async function listConnections(http: RelayHttp, known: Spelling | undefined): Promise<Listing> {
  const [first, second] = known === 'older' ? (['older', 'current'] as const) : (['current', 'older'] as const);
  try {
    return await listIn(http, first, 1);
  } catch (error) {
    // A server with a web page of its own may answer an unknown route with that page.
    const isPage = known === undefined && error instanceof RelayError && error.fault === 'bad_reply';
    if (!isMissingRoute(error) && !isPage) throw error;
    return listIn(http, second, 2).catch((next: unknown) => {
      throw isPage || isMissingRoute(next) ? error : next;
    });
  }
}

async function listIn(http: RelayHttp, spelling: 'current' | 'older', requests: number): Promise<Listing> {
  const reply = await http.json(`${BASE_PATH[spelling]}/connections`, listSchema);
  // An agent that reconnects is listed twice for a while. The open connection, and then the newer, is the agent.
  const ranked = reply.connections.toSorted(
    (a, b) =>
      Number(b.closing) - Number(a.closing) || Number(new Date(a.createdAt)) - Number(new Date(b.createdAt)) || 0,
  );
  const connections = [...new Map(ranked.map((each) => [each.name, each])).values()];
  return {
    spelling: reply.host_protocol === HOST_PROTOCOL ? 'host' : spelling,
    connections,
    requests,
    maxTaskChars: reply.max_task_chars,
  };
}
