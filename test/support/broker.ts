import { randomUUID } from 'node:crypto';
import { chown, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BROKER_PACKAGE, findBrokerBinary } from '../../cli/broker/binary.ts';
import { launchBroker } from '../../cli/broker/process.ts';
import type { SpawnRequest } from '../../src/relays/broker/launch.ts';
import { installOnDemand } from './install.ts';
import { RELAYCAST_ENV, startRelaycast } from './relaycast-standin.ts';

export interface BrokerSetup {
  version?: '12.4.1' | '9.1.6';
  /** 9.1.6 has only `connected`. */
  mode?: 'local' | 'connected';
  /** For the broker and its agents, whose environment is otherwise empty. */
  env?: Record<string, string>;
  /** Runs as `nobody` when the tests run as root, for agents that run real commands. */
  unprivileged?: boolean;
}

const NOBODY = { uid: 65_534, gid: 65_534 };

/** False where Agent Relay publishes no broker, so that tests of it can be skipped. */
export const hasBroker = findBrokerBinary() !== undefined;

export type TestBroker = Awaited<ReturnType<typeof startBroker>>;

/** A real broker in a scratch home. */
export async function startBroker({ version = '12.4.1', mode = 'local', env, unprivileged }: BrokerSetup = {}) {
  const from = version === '12.4.1' ? undefined : `${await installOnDemand(BROKER_PACKAGE, version)}/`;
  const binary = findBrokerBinary(from);
  if (!binary) throw new Error(`${BROKER_PACKAGE} ${version} is not installed`);
  const home = await mkdtemp(join(tmpdir(), 'broker-'));
  const user = unprivileged && process.getuid?.() === 0 ? NOBODY : undefined;
  if (user) await chown(home, user.uid, user.gid);
  const stateDir = join(home, '.agentworkforce', 'relay');
  const relaycast = mode === 'connected' || version === '9.1.6' ? await startRelaycast() : undefined;
  const options = {
    binary,
    home,
    stateDir,
    user,
    relaycastUrl: relaycast?.url,
    env: { ...(relaycast && RELAYCAST_ENV), ...env },
  };
  let apiKey = randomUUID();
  let running = await launchBroker({ ...options, apiKey });

  const call = async (path: string, body?: object, method = body ? 'POST' : 'GET') => {
    const headers = { 'x-api-key': apiKey, 'content-type': 'application/json' };
    const response = await fetch(running.url + path, { method, headers, body: body && JSON.stringify(body) });
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
    return JSON.parse(await response.text());
  };

  return {
    home,
    stateDir,
    get url() {
      return running.url;
    },
    get apiKey() {
      return apiKey;
    },
    get api() {
      return running.api;
    },
    /** Any other route of the broker. */
    call,
    spawn: (request: Omit<SpawnRequest, 'args'> & { args?: string[] }) => running.api.spawn({ args: [], ...request }),
    /** The visible screen as plain text. */
    screen: async (name: string): Promise<string> =>
      (await call(`/api/spawned/${encodeURIComponent(name)}/snapshot`)).screen,
    release: (name: string) => running.api.release(name),
    /** Its agents do not come back. The port and key change, as under the relay's own launcher, unless kept. */
    async restart({ keepAddress = false } = {}) {
      const port = keepAddress ? Number(new URL(running.url).port) : 0;
      await running.stop();
      if (!keepAddress) apiKey = randomUUID();
      running = await launchBroker({ ...options, apiKey, port });
    },
    async stop() {
      await running.stop();
      relaycast?.close();
      await rm(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
