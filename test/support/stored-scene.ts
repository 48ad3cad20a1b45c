import { cliHomesOf } from '../../cli/cli-homes.ts';
import { startHost } from '../../cli/host/host.ts';
import { startServer } from './loopback.ts';
import { busy, startScriptedRelay } from './scripted-relay.ts';

export const VARIABLES = { TRACKER_TOKEN: 'stored-token-0123456789abcdef', TRACKER_ENCRYPTION_KEY: 'stored-key' };
export const PUSH_TOKEN = 'stored-push-token-0123456789';

/** The world in which the stored fixtures are recorded and opened again. Old fixtures rely on it, so only add to it. */
export async function startScene(webhookStatus: number) {
  const logs = { Busy: busy(), Stalled: () => ['Read src/cart.js', 'Edited src/cart.js'] };
  const relay = await startScriptedRelay(logs, Date.UTC(2026, 11, 1));
  const webhook = await startServer(() => new Response(null, { status: webhookStatus }));
  const agents = {
    Stalled: { task: 'Round the cart totals to cents', idleThreshold: '4s', escalationThreshold: '6s' },
  };
  return {
    relay,
    webhook,
    config: {
      relayServers: [{ id: 'main', url: relay.url, agents }],
      alerting: { webhookUrl: webhook.url },
      pollInterval: '1s',
      alertRepeat: [],
      retention: '3650d',
    },
    close: () => Promise.all([relay.close(), webhook.close()]),
  };
}

/** Runs a host with no back end, whose project and state are both in `folder`, for one poll. */
export async function pollHost(folder: string) {
  const settings = { folder, stateDir: folder, agents: {}, readOnly: true, recoverStaleLocks: false };
  const { api, token, stop } = startHost({ ...settings, cliHomes: cliHomesOf(folder, {}), say: () => {} });
  const request = { method: 'POST', headers: { authorization: `Bearer ${token}` }, body: '{"priority":[]}' };
  const poll = await (await api.request('/api/monitoring/poll', request, {})).json();
  await stop();
  return { token, poll };
}
