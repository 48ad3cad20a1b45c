import { SHORT_THRESHOLDS } from '../../cli/demo/cast.ts';
import type { ActionRecord } from '../../src/domain/history.ts';
import type { Incident } from '../../src/domain/incident.ts';
import type { AgentDetail, RelayStatus } from '../../src/domain/views.ts';
import { startServer } from './loopback.ts';
import { startTestTracker } from './tracker.ts';
import { until } from './wait.ts';

export type Watcher = Awaited<ReturnType<typeof startWatcher>>;

const PATIENCE_MS = 100_000;

/** The real Worker with short thresholds and a webhook, watching `relay` as `main`, and ways to ask what it did. */
export async function startWatcher(relay: object, settings: { relayServers?: object[]; [key: string]: unknown } = {}) {
  const webhook = await startServer();
  const tracker = await startTestTracker({
    ...SHORT_THRESHOLDS,
    ...settings,
    relayServers: [...(settings.relayServers ?? []), { id: 'main', ...relay }],
    alerting: { channel: 'webhook', webhookUrl: webhook.url },
  });

  async function get(path: string) {
    const response = await tracker.api(path);
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return JSON.parse(await response.text());
  }
  const alerts = () => webhook.requests.map((request) => JSON.parse(request.body));
  const agent = (name: string): Promise<AgentDetail> => get(`/api/relays/main/agents/${name}`);
  const incidents = async (name: string): Promise<Incident[]> => (await get(`/api/incidents?agent=${name}`)).incidents;
  const status = async (): Promise<RelayStatus> => (await get('/api/status')).relays.at(-1);

  return {
    tracker,
    alerts,
    agent,
    incidents,
    /** Oldest first. */
    actions: async (name: string): Promise<ActionRecord[]> =>
      (await get(`/api/actions?agent=${name}`)).actions.reverse(),
    command: (name: string, command: string) =>
      tracker.api(`/api/relays/main/agents/${name}/${command}`, { method: 'POST', body: '{}' }),
    alert: (event: string, name: string) =>
      until(
        () => alerts().find((alert) => alert.event === event && alert.agents.includes(name)),
        `a ${event} alert about ${name}`,
        PATIENCE_MS,
      ),
    resolved: (name: string) =>
      until(
        async () => (await incidents(name)).find((incident) => incident.state === 'resolved'),
        `an incident of ${name} to be resolved`,
        PATIENCE_MS,
      ),
    recovered: (name: string) =>
      until(
        async () => (await agent(name)).recoveries.find((recovery) => recovery.outcome === 'recovered'),
        `${name} to recover from a restart`,
        PATIENCE_MS,
      ),
    settled: () => until(async () => (await status()).outbox === 0, 'the outbox to empty', PATIENCE_MS),
    /** Waits for this many more ticks, to show that something does not happen. */
    async ticks(count: number) {
      const seen = new Set<number | undefined>();
      await until(async () => seen.add((await status()).lastTickAt).size > count, `${count} ticks`, PATIENCE_MS);
    },
    async stop() {
      await tracker.stop();
      await webhook.close();
    },
  };
}
