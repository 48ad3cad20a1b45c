import * as z from 'zod';
import { SECOND } from '../../../src/domain/duration.ts';
import { maybe } from '../../../src/domain/json.ts';
import { type Connection, unlessDeclined } from './connection.ts';

/** A session that the daemon has loaded. */
export interface Thread {
  id: string;
  /** Set on a subagent's. */
  parent?: string;
  cwd: string;
  /** Nothing has been said in it. */
  isBlank: boolean;
  /** When its last turn began, or else when it was made. */
  activeAt: number;
  /** Each `codex` serves tools to its own sessions on a port of its own, which is all that ties the two together. */
  port?: number;
  /** Set once its port has closed: when it last had a client. */
  strayAt?: number;
}

/** A running `codex`. */
export interface Client {
  ports: number[];
  /** The id after `resume` on its command line. A session that was still loaded keeps the port of its last client. */
  resumed?: string;
}

const loadedSchema = z.object({ data: z.array(z.string()) });
const threadSchema = z.object({
  thread: z.object({
    cwd: z.string(),
    ephemeral: maybe(z.boolean()),
    parentThreadId: maybe(z.string()),
    status: maybe(z.object({ type: z.string() })),
    preview: maybe(z.string()),
    recencyAt: maybe(z.number()),
  }),
});
const serversSchema = z.object({ data: z.array(z.object({ name: z.string(), httpOrigin: maybe(z.url()) })) });
const turnsSchema = z.object({ data: z.array(z.object({ id: z.string(), status: z.string() })) });

/** With `recheckPorts` false, a port that is known is not asked for again. */
export async function readThreads(daemon: Connection, before: Thread[], recheckPorts: boolean): Promise<Thread[]> {
  const read = async (id: string): Promise<Thread[]> => {
    const reply = await daemon.call('thread/read', { threadId: id }).catch(unlessDeclined);
    const thread = threadSchema.safeParse(reply).data?.thread;
    if (!thread || thread.ephemeral) return [];
    const known = before.find((each) => each.id === id);
    const port = (!recheckPorts && known?.port) || ((await portOf(daemon, id)) ?? known?.port);
    const isBlank = !thread.preview && thread.status?.type !== 'active';
    // A blank thread gives the present for every time. Its id begins with the time that it was made.
    const madeAt = Number.parseInt(id.replace('-', '').slice(0, 12), 16);
    const activeAt = !thread.preview ? madeAt : Math.max(madeAt, (thread.recencyAt ?? 0) * SECOND);
    const strayAt = port === known?.port ? known?.strayAt : undefined;
    return [{ id, parent: thread.parentThreadId, cwd: thread.cwd, isBlank, activeAt, port, strayAt }];
  };
  const loaded = loadedSchema.parse(await daemon.call('thread/loaded/list', {}));
  return (await Promise.all(loaded.data.map(read))).flat();
}

async function portOf(daemon: Connection, threadId: string): Promise<number | undefined> {
  // A client that has hung holds this call up, and must not hide the other sessions.
  const reply = await daemon.call('mcpServerStatus/list', { threadId, serverName: 'codex_tui' }).catch(() => undefined);
  const origin = serversSchema.safeParse(reply).data?.data.find(({ name }) => name === 'codex_tui')?.httpOrigin;
  return origin ? Number(new URL(origin).port) : undefined;
}

export async function turnUnderWay(daemon: Connection, threadId: string): Promise<string | undefined> {
  const reply = await daemon
    .call('thread/turns/list', { threadId, limit: 1, itemsView: 'notLoaded' })
    .catch(unlessDeclined);
  return turnsSchema.safeParse(reply).data?.data.find(({ status }) => status === 'inProgress')?.id;
}

/** The session that a client shows. `unknown`: it may be showing one that cannot be tied to it. */
export function threadOf(client: Client, clients: Client[], threads: Thread[]): Thread | 'unknown' | undefined {
  const sessions = threads.filter(({ parent }) => parent === undefined);
  const [current] = sessions
    .filter(({ id, port, strayAt }) =>
      strayAt === undefined ? client.ports.includes(port ?? 0) : id === client.resumed,
    )
    .sort((a, b) => b.activeAt - a.activeAt);
  const strays = sessions.filter(
    ({ id, strayAt, isBlank }) => strayAt !== undefined && !isBlank && !clients.some(({ resumed }) => resumed === id),
  );
  if (!current) return strays.length > 0 ? 'unknown' : undefined;
  // A session that was prompted after it lost its client has been picked up with /resume, perhaps in this one.
  const isInDoubt = strays.some(
    ({ cwd, port, activeAt, strayAt = 0 }) =>
      port && cwd === current.cwd && activeAt > Math.max(strayAt, current.activeAt),
  );
  return isInDoubt ? 'unknown' : current;
}

/** A thread's id, and those of its subagents. */
export function familyOfThread(id: string, threads: Thread[]): string[] {
  const ids = new Set([id]);
  for (const each of ids) for (const child of threads) if (child.parent === each) ids.add(child.id);
  return [...ids];
}
