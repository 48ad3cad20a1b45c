import { statusSchema } from '../../domain/analysis.ts';
import { SECOND } from '../../domain/duration.ts';
import { severitySchema } from '../../domain/incident.ts';
import type { RelayStatus } from '../../domain/views.ts';
import { isKnown } from '../../operations/live.ts';
import type { Warned } from '../../operations/operations.ts';

type Sample = [labels: Record<string, string>, value: number | undefined];
type Gauge = [name: string, help: string, samples: (relay: RelayStatus, now: number) => Sample[]];

/** Left out for a relay of which nothing is known, since a zero would pass for good news. */
const GAUGES: Gauge[] = [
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
  const pairs = Object.entries(labels).map(([name, value]) => `${name}=${quoted(value)}`);
  return pairs.length > 0 ? `{${pairs.join(',')}}` : '';
}

function gaugeText(suffix: string, help: string, samples: Sample[]): string {
  const name = `progress_tracker_${suffix}`;
  const values = samples.flatMap(([labels, value]) =>
    value === undefined ? [] : `${name}${labelsText(labels)} ${value}\n`,
  );
  return `# HELP ${name} ${help}\n# TYPE ${name} gauge\n${values.join('')}`;
}

/** The Prometheus text format. The status warns only when the database could not be read. */
export function metricsText({ relays, warnings }: Warned<{ relays: RelayStatus[] }>, now: number): string {
  const reached = relays.map(({ id, reachable }): Sample => [{ relay: id }, Number(reachable)]);
  const known = relays.filter(isKnown);
  return [
    gaugeText('database_up', 'Whether the database answered.', [[{}, Number(warnings.length === 0)]]),
    gaugeText('relay_up', 'Whether the last poll of the relay succeeded.', reached),
    ...GAUGES.map(([suffix, help, samplesOf]) => {
      const samples = known.flatMap((relay) =>
        samplesOf(relay, now).map(([labels, value]): Sample => [{ relay: relay.id, ...labels }, value]),
      );
      return gaugeText(suffix, help, samples);
    }),
  ].join('');
}
