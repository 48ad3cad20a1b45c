import type { FC } from 'hono/jsx';
import type { Silence } from '../../../domain/incident.ts';
import { plural } from '../../../domain/text.ts';
import type { RelayStatus } from '../../../domain/views.ts';
import { channelWarnings } from '../../channel-warnings.ts';
import { Empty, Warnings } from '../parts/basics.tsx';
import { Layout } from '../parts/layout.tsx';
import { OpenIncidents } from '../parts/open-incidents.tsx';
import { Dialogs, dialogsOn } from '../parts/pending.tsx';
import { Census, isOverdue, RelayCard } from '../parts/relay-card.tsx';
import { fleetRefreshInterval } from '../refresh.ts';
import { agentOf, type Triage, triage } from '../triage.ts';
import { useViewer } from '../viewer.ts';

/** Rows on the page, shared among the relays, and the fewest that one relay gets. */
const MOST_ROWS = 200;
const FEWEST_ROWS = 3;

const EXAMPLE = `{
  "relayServers": [{
    "id": "main",
    "url": "https://relay.example.com",
    "apiKey": "\${RELAY_KEY}"
  }]
}`;

function headline(relays: RelayStatus[], { waiting, handled }: Triage, warnings: string[], now: number): string {
  const overdue = relays.filter((relay) => isOverdue(relay, now)).length;
  const unreachable = relays.filter((relay) => relay.error).length;
  if (waiting.length > 0)
    return `${plural(waiting.length, 'incident')} ${waiting.length === 1 ? 'needs' : 'need'} a person`;
  const asking = dialogsOn(relays).length;
  if (asking > 0) return `${plural(asking, 'agent')} ${asking === 1 ? 'is' : 'are'} waiting for an answer`;
  if (warnings.length > 0) return 'Part of the fleet cannot be seen';
  if (relays.length === 0) return 'Nothing to watch yet';
  if (unreachable > 0) return `${plural(unreachable, 'relay')} cannot be reached`;
  if (overdue > 0) return `${plural(overdue, 'relay')} ${overdue === 1 ? 'is' : 'are'} not being checked`;
  const troubled = relays.some(({ agents }) => agents.some(({ status }) => status !== 'working' && status !== 'idle'));
  return handled.length > 0 || troubled ? 'Nothing needs you right now' : 'All quiet';
}

interface FleetProps {
  relays: RelayStatus[];
  silences: Silence[];
  warnings: string[];
  /** Cloudflare's limits that are near. */
  limits: string[];
  alerting: boolean;
}

export const FleetPage: FC<FleetProps> = ({ relays, silences, warnings, limits, alerting }) => {
  const { now } = useViewer();
  const { waiting, handled } = triage(relays, silences, now);
  const dialogs = dialogsOn(relays);
  const counted = new Set(waiting.map(agentOf));
  const calls = waiting.length + dialogs.filter(({ agent }) => !counted.has(agent) && !agent.silenced).length;
  const trouble = (relay: RelayStatus): number =>
    Number(relay.error !== undefined || relay.incidents.length > 0 || isOverdue(relay, now));
  return (
    <Layout
      title={calls > 0 ? `(${calls}) Fleet` : 'Fleet'}
      section="Fleet"
      refreshMs={fleetRefreshInterval(relays.length)}
    >
      <div class="heading">
        <h1>{headline(relays, { waiting, handled }, warnings, now)}</h1>
        <Census relays={relays} />
      </div>
      <Warnings warnings={[...warnings, ...limits, ...channelWarnings(relays)]} />
      <Dialogs dialogs={dialogs} />
      <OpenIncidents id="waiting" title="Needs a person" incidents={waiting} />
      <OpenIncidents id="handled" title="In hand" incidents={handled} />
      {relays
        .toSorted((a, b) => trouble(b) - trouble(a))
        .map((relay) => (
          <RelayCard relay={relay} most={Math.max(FEWEST_ROWS, Math.floor(MOST_ROWS / relays.length))} />
        ))}
      {relays.length > 0 && !alerting && (
        <p class="soft small">No alert channel is enabled, so incidents are shown here and nobody is called.</p>
      )}
      {relays.length === 0 && warnings.length === 0 && (
        <div class="card">
          <Empty title="Add your first relay" example={EXAMPLE}>
            List it in progress-tracker.json, like this. Or add it without a deploy, through POST /api/relays.
          </Empty>
        </div>
      )}
    </Layout>
  );
};
