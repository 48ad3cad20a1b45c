import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { UsageError } from '../usage.ts';

export const LOOPBACK = '127.0.0.1';

/** Confirms that a port is free, or picks one for 0. The Worker is told its own address before it starts. */
export async function freePort(port: number): Promise<number> {
  const server = createServer().listen(port, LOOPBACK);
  try {
    await once(server, 'listening');
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === 'EADDRINUSE' ? 'is already in use' : `cannot be used (${message})`;
    throw new UsageError(`Port ${port} ${cause}. Choose another with --port.`);
  }
  const chosen = (server.address() as AddressInfo).port;
  await once(server.close(), 'close');
  return chosen;
}
