import { statusSchema } from '../../domain/analysis.ts';
import { SECOND } from '../../domain/duration.ts';
import { severitySchema } from '../../domain/incident.ts';
import type { RelayStatus } from '../../domain/views.ts';

type Sample = [labels: Record<string, string>, value: number | undefined];
type Gauge = [name: string, help: string, samples: (relay: RelayStatus, now: number) => Sample[]];

const GAUGES: Gauge[] = [
  ['relay_up', 'Whether the last poll of the relay succeeded.', (relay) => [[{}, Number(relay.reachable)]]],
  [
    'relay_last_tick_timestamp_seconds',
    'When the relay was last checked.',
    (relay) => [[{}, relay.lastTickAt && relay.lastTickAt / SECOND]],
  ],
  [
    'agents',
    'Agents in each status, those stopped on purpose apart.',
    (relay) =>
      statusSchema.options.map((status) => [
        { status },
        relay.agents.filter((agent) => agent.status === status && !agent.stopped).length,
      ]),
  ],
  [
    'agent_condition_seconds',
    'How long each agent has been in its present condition.',
    (relay, now) =>
      relay.agents
        .filter((agent) => !agent.stopped)
        .map(({ name, status, condition, since }) => [{ agent: name, status, condition }, (now - since) / SECOND]),
  ],
  [
    'incidents',
    'Unresolved incidents.',
    (relay) =>
      ['open', 'escalated', 'acknowledged'].flatMap((state) =>
        severitySchema.options.map(
          (severity): Sample => [
            { state, severity },
            relay.incidents.filter((incident) => incident.state === state && incident.severity === severity).length,
          ],
        ),
      ),
  ],
  ['channels_failing', 'Alert channels whose last delivery failed.', (relay) => [[{}, relay.channelFaults.length]]],
  ['outbox_items', 'Actions, alerts and history rows not yet sent.', (relay) => [[{}, relay.outbox]]],
  ['tick_requests', 'Outbound requests made by the last tick.', (relay) => [[{}, relay.lastTick?.requests]]],
  ['tick_rows_written', 'Rows written by the last tick.', (relay) => [[{}, relay.lastTick?.rowsWritten]]],
  ['state_bytes', "The size of the relay's stored state.", (relay) => [[{}, relay.lastTick?.stateBytes]]],
];

function labelsText(labels: Record<string, string>): string {
  const quoted = (value: string): string => `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  return Object.entries(labels)
    .map(([name, value]) => `${name}=${quoted(value)}`)
    .join(',');
}

/** The Prometheus text format. */
export function metricsText(relays: RelayStatus[], now: number): string {
  const lines = GAUGES.flatMap(([suffix, help, samples]) => {
    const name = `progress_tracker_${suffix}`;
    const values = relays.flatMap((relay) =>
      samples(relay, now)
        .filter(([, value]) => value !== undefined)
        .map(([labels, value]) => `${name}{${labelsText({ relay: relay.id, ...labels })}} ${value}`),
    );
    return [`# HELP ${name} ${help}`, `# TYPE ${name} gauge`, ...values];
  });
  return `${lines.join('\n')}\n`;
}
