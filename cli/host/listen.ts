import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { UsageError } from '../usage.ts';
import type { HostApi } from './api.ts';

type Handler = (request: Request) => Response | Promise<Response>;

/** Serves the API on loopback. */
export async function listen(api: HostApi, port: number): Promise<{ url: string; close(): void }> {
  const server = serverFor((request) => api.fetch(request, { linked: false }));
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EADDRINUSE' ? new UsageError(`Port ${port} is in use. Choose another with --port.`) : error;
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

export function serverFor(handle: Handler): Server {
  return createServer((incoming, outgoing) => {
    // Only a request that cannot be parsed, or a caller that has hung up, gets here.
    answer(handle, incoming, outgoing).catch(() => outgoing.destroy());
  });
}

async function answer(handle: Handler, incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
  const { method, headers, url } = incoming;
  const body = method === 'POST' ? Readable.toWeb(incoming) : undefined;
  const request = new Request(`http://host${url}`, { method, headers, body, duplex: 'half' } as RequestInit);
  const response = await handle(request);
  outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders();
  await pipeline(response.body ? Readable.fromWeb(response.body as never) : [], outgoing);
}
