import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Received {
  method: string;
  /** The path with its query. */
  url: string;
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/**
 * Returns a `Response`, or any other value to send as JSON, or nothing for an empty 200. It may also write to
 * `response` itself, or never resolve to play a server that hangs.
 */
export type Handler = (request: Received, response: ServerResponse) => unknown;

async function send(reply: unknown, response: ServerResponse) {
  if (response.headersSent || response.destroyed) return;
  if (reply === undefined) return void response.end();
  const answer = reply instanceof Response ? reply : Response.json(reply);
  const body = Buffer.from(await answer.arrayBuffer());
  response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(body);
}

/** An HTTP server on 127.0.0.1 that records what it is sent. */
export async function startServer(handler: Handler = () => undefined, port = 0) {
  const requests: Received[] = [];
  const server = createServer(async (incoming, response) => {
    try {
      const { method = 'GET', url = '/', headers } = incoming;
      const request = { method, url, path: url.replace(/\?.*/, ''), headers, body: await text(incoming) };
      requests.push(request);
      await send(await handler(request, response), response);
    } catch (error) {
      await send(new Response(String(error), { status: 500 }), response);
    }
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
