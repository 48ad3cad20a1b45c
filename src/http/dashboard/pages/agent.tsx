import type { FC } from 'hono/jsx';
import type { Incident } from '../../../domain/incident.ts';
import { agentPath, incidentPath, relayPath, withQuery } from '../../../domain/paths.ts';
import type { AgentDetail, Health, RelayStatus } from '../../../domain/views.ts';
import type { AgentReport } from '../../../operations/reports.ts';
import { Activity, Recoveries } from '../parts/activity.tsx';
import { AgentBadge, AgentTags } from '../parts/agent-table.tsx';
import { Card, ConditionBadge, Name, Segments, Warnings } from '../parts/basics.tsx';
import { Diagnosis } from '../parts/diagnosis.tsx';
import { IncidentState } from '../parts/incident-table.tsx';
import { Layout } from '../parts/layout.tsx';
import { Dialogs } from '../parts/pending.tsx';
import { isOverdue } from '../parts/relay-card.tsx';
import { Output, Work } from '../parts/situation.tsx';
import { Ago, Since } from '../parts/time.tsx';
import { Timeline } from '../parts/timeline.tsx';
import { RANGES, type Range, TIMELINE_RANGES } from '../ranges.ts';
import { REFRESH_INTERVAL } from '../refresh.ts';
import { useViewer } from '../viewer.ts';

const INCIDENTS_SHOWN = 5;

function isLive(report: AgentReport): report is AgentReport & AgentDetail {
  return report.live;
}

const HealthCard: FC<{ health: Health }> = ({ health }) => (
  <Card id="health" title="Health">
    <dl class="counts">
      {Object.entries({
        Stuck: health.stuck,
        Errors: health.error,
        Loops: health.loop,
        Restarts: health.recoveryAttempts,
      }).map(([label, count]) => (
        <div>
          <dt>{label}</dt>
          <dd>{count}</dd>
        </div>
      ))}
    </dl>
  </Card>
);

const PastIncidents: FC<{ incidents: Incident[]; all: string }> = ({ incidents, all }) =>
  incidents.length === 0 ? null : (
    <Card
      id="incidents"
      title="Recent incidents"
      note={
        <a class="link" href={all}>
          See all
        </a>
      }
    >
      <ol class="items">
        {incidents.slice(0, INCIDENTS_SHOWN).map((incident) => (
          <li id={`incident/${incident.id}`}>
            <a class="between small" href={incidentPath(incident.id)}>
              <span class="row">
                <ConditionBadge condition={incident.condition} />
                <IncidentState incident={incident} />
              </span>
              <span class="soft">
                <Ago at={incident.openedAt} />
              </span>
            </a>
          </li>
        ))}
      </ol>
    </Card>
  );

function staleness(relay: RelayStatus | undefined, now: number): string[] {
  if (relay?.error) return [`Shown as last seen, because its relay cannot be reached: ${relay.error}`];
  return relay && isOverdue(relay, now) ? ['Shown as last seen, because its relay is not being checked.'] : [];
}

interface AgentProps {
  report: AgentReport;
  /** Absent when the relay has been removed. */
  relayStatus?: RelayStatus;
  range: Range;
}

export const AgentPage: FC<AgentProps> = ({ report, relayStatus, range }) => {
  const { now } = useViewer();
  const { relay, name } = report;
  const agent = isLive(report) ? report : undefined;
  const ranges = TIMELINE_RANGES.map((text) => ({
    text,
    href: withQuery(agentPath(relay, name), { range: text }),
    current: text === range,
  }));
  return (
    <Layout title={name} section="Fleet" refreshMs={REFRESH_INTERVAL}>
      <div class="row">
        <h1>
          <Name of={name} />
        </h1>
        {agent && <AgentBadge agent={agent} />}
        {agent && <AgentTags agent={agent} />}
        <span class="soft">
          {agent && (
            <>
              for <Since at={agent.since} />{' '}
            </>
          )}
          on{' '}
          <a class="link" href={relayPath(relay)}>
            <Name of={relayStatus?.name ?? relay} />
          </a>
          {agent?.cli && ` · ${agent.cli.split('/').at(-1)}`}
        </span>
      </div>
      <Warnings warnings={[...report.warnings, ...(agent ? staleness(relayStatus, now) : [])]} />
      <div class="split" id="columns">
        <div class="stack">
          {agent?.pending && relayStatus && (
            <Dialogs dialogs={[{ relay: relayStatus, agent, pending: agent.pending }]} />
          )}
          {agent && <Diagnosis agent={agent} relay={relayStatus} />}
          {agent && <Output situation={agent.situation} />}
          <Card id="timeline" title="Timeline" note={<Segments label="Time shown" links={ranges} />}>
            <Timeline spans={report.spans} since={now - RANGES[range]} />
          </Card>
          {agent && <Work situation={agent.situation} />}
        </div>
        <div class="stack">
          <Activity about={name} actions={report.actions} events={report.events} />
          {agent && <Recoveries recoveries={agent.recoveries} />}
          {agent && <HealthCard health={agent.health} />}
          <PastIncidents incidents={report.incidents} all={withQuery('/incidents', { relay, agent: name })} />
        </div>
      </div>
    </Layout>
  );
};
