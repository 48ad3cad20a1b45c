import type { FC } from 'hono/jsx';
import type { Incident } from '../../../domain/incident.ts';
import { withQuery } from '../../../domain/paths.ts';
import { CONDITION_LABELS, SEVERITY_LABELS, STATE_LABELS } from '../labels.ts';
import { Empty, Select, Warnings } from '../parts/basics.tsx';
import { IncidentTable } from '../parts/incident-table.tsx';
import { Layout } from '../parts/layout.tsx';
import { HISTORY_RANGES } from '../ranges.ts';
import { REFRESH_INTERVAL } from '../refresh.ts';

interface IncidentsProps {
  incidents: Incident[];
  nextCursor: string | null;
  warnings: string[];
  /** The page's query. */
  filters: Record<string, string>;
  relays: [string, string][];
  /** The zone that `from` and `to` are in. */
  zone: string;
}

const OPENED = HISTORY_RANGES.map((range): [string, string] => [range, `Last ${range}`]);

const Filters: FC<Pick<IncidentsProps, 'filters' | 'relays' | 'zone'>> = ({ filters, relays, zone }) => (
  <form id="filters" class="card body fields" action="/incidents" aria-label="Filters">
    <Select label="Relay" name="relay" blank="Any" options={relays} value={filters.relay} />
    <label>
      Agent
      <input name="agent" value={filters.agent} placeholder="Any, or Test*" autocomplete="off" />
    </label>
    <Select
      label="Condition"
      name="condition"
      blank="Any"
      options={Object.entries(CONDITION_LABELS)}
      value={filters.condition}
    />
    <Select label="State" name="state" blank="Any" options={Object.entries(STATE_LABELS)} value={filters.state} />
    <Select
      label="Severity"
      name="severity"
      blank="Any"
      options={Object.entries(SEVERITY_LABELS)}
      value={filters.severity}
    />
    <Select label="Opened" name="range" blank="Ever" options={OPENED} value={filters.range} />
    <label class="wide">
      From ({zone})
      <input type="datetime-local" name="from" value={filters.from} />
    </label>
    <label class="wide">
      To
      <input type="datetime-local" name="to" value={filters.to} />
    </label>
    <input type="hidden" name="zone" value={zone} />
    <button type="submit">Filter</button>
  </form>
);

const NoIncidents: FC<{ filtered: boolean }> = ({ filtered }) =>
  filtered ? (
    <Empty title="No incident fits these filters">
      <a href="/incidents">Show them all</a>
    </Empty>
  ) : (
    <Empty title="No incidents yet">When an agent stalls, what happened and what was done about it is kept here.</Empty>
  );

export const IncidentsPage: FC<IncidentsProps> = ({ incidents, nextCursor, warnings, filters, relays, zone }) => (
  <Layout title="Incidents" section="Incidents" refreshMs={3 * REFRESH_INTERVAL}>
    <h1>Incidents</h1>
    <Warnings warnings={warnings} />
    <details id="filtering" class="on-phones" open={Object.keys(filters).length > 0}>
      <summary>Filters</summary>
      <Filters filters={filters} relays={relays} zone={zone} />
    </details>
    <div class="card" id="list">
      {incidents.length > 0 ? (
        <IncidentTable incidents={incidents} relayNames={new Map(relays)} />
      ) : (
        <NoIncidents filtered={Object.keys(filters).length > 0} />
      )}
    </div>
    <div class="controls">
      {filters.cursor && (
        <a class="button" href={withQuery('/incidents', { ...filters, cursor: undefined })}>
          Newest
        </a>
      )}
      {nextCursor && (
        <a class="button" href={withQuery('/incidents', { ...filters, cursor: nextCursor })}>
          Older
        </a>
      )}
    </div>
  </Layout>
);
