import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import * as z from 'zod';

const alertSchema = z.object({ event: z.string(), key: z.string(), agents: z.array(z.string()), text: z.string() });
export type ReceivedAlert = z.infer<typeof alertSchema>;

/** A webhook on loopback that stands where Slack or a pager would. */
export async function startReceiver(
  onAlert: (alert: ReceivedAlert) => void,
): Promise<{ url: string; stop: () => void }> {
  const server = createServer((request, response) => {
    json(request)
      .then((body) => onAlert(alertSchema.parse(body)))
      .then(
        () => response.writeHead(204).end(),
        () => response.writeHead(400).end(),
      );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/alerts`,
    stop: () => server.close().closeAllConnections(),
  };
}
