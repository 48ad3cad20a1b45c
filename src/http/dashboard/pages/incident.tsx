import type { Child, FC } from 'hono/jsx';
import { SECOND } from '../../../domain/duration.ts';
import type { Incident } from '../../../domain/incident.ts';
import { relayPath } from '../../../domain/paths.ts';
import type { IncidentReport } from '../../../operations/reports.ts';
import { ACTION_LABELS, CONDITION_LABELS, SEVERITY_LABELS, subjectOf, urgencyOf } from '../labels.ts';
import { Activity } from '../parts/activity.tsx';
import { Badge, ConditionBadge, Evidence, Facts, Folded, Name, Warnings } from '../parts/basics.tsx';
import { Acknowledge, Close, FalseAlarm, SnoozeIncident } from '../parts/controls.tsx';
import { AdminOnly } from '../parts/forms.tsx';
import { IncidentState, Lasted } from '../parts/incident-table.tsx';
import { Layout } from '../parts/layout.tsx';
import { AgentLinks } from '../parts/open-incidents.tsx';
import { Output, Work } from '../parts/situation.tsx';
import { Clock, roughly } from '../parts/time.tsx';
import { REFRESH_INTERVAL } from '../refresh.ts';

function moment(at: number | undefined, note?: string): Child {
  return (
    at !== undefined && (
      <>
        <Clock at={at} /> <span class="soft">{note}</span>
      </>
    )
  );
}

const Summary: FC<{ incident: Incident; handoff?: string }> = ({ incident, handoff }) => {
  const { agents, acknowledgedBy, endedBy } = incident;
  const after = (at = 0): string | undefined =>
    at - incident.since >= SECOND ? `after ${roughly(at - incident.since)}` : undefined;
  const unresolved = incident.state !== 'resolved';
  return (
    <section
      id="summary"
      class={`card verdict tone-${unresolved ? urgencyOf(incident.condition, incident) : 'idle'}`}
      aria-label="Summary"
    >
      <div class="body">
        <p class="lede">{incident.reason}</p>
        <Evidence lines={incident.evidence} />
        <Facts
          rows={{
            [agents.length > 1 ? 'Agents' : 'Agent']: agents.length > 0 && (
              <AgentLinks relay={incident.relay} names={agents} />
            ),
            Task: incident.task,
            State: <IncidentState incident={incident} />,
            Severity: SEVERITY_LABELS[incident.severity],
            Began: moment(incident.since),
            Noticed: moment(incident.openedAt, after(incident.openedAt)),
            Escalated: moment(incident.escalatedAt, after(incident.escalatedAt)),
            Acknowledged: moment(incident.acknowledgedAt, acknowledgedBy && `by ${acknowledgedBy}`),
            Resolved: moment(incident.resolvedAt, endedBy && `after the ${ACTION_LABELS[endedBy].toLowerCase()}`),
          }}
        />
        {handoff && <Folded label="Handoff" text={handoff} />}
        <AdminOnly>
          <div class="controls" id="controls">
            <Acknowledge incident={incident} />
            {unresolved && <SnoozeIncident incident={incident} />}
            {unresolved && <Close incident={incident} />}
            <FalseAlarm incident={incident} />
          </div>
        </AdminOnly>
      </div>
    </section>
  );
};

export const IncidentPage: FC<{ report: IncidentReport; relayName: string }> = ({ report, relayName }) => {
  const { incident, context } = report;
  const subject = subjectOf(incident, relayName);
  return (
    <Layout
      title={`${subject}: ${CONDITION_LABELS[incident.condition]}`}
      section="Incidents"
      refreshMs={incident.state === 'resolved' ? undefined : REFRESH_INTERVAL}
    >
      <div class="row">
        <h1>
          <Name of={subject} />
        </h1>
        <ConditionBadge condition={incident.condition} />
        {incident.state === 'resolved' && <Badge tone="working">Resolved</Badge>}
        <span class="soft">
          {incident.state === 'resolved' ? 'after' : 'for'} <Lasted incident={incident} /> on{' '}
          <a class="link" href={relayPath(incident.relay)}>
            <Name of={relayName} />
          </a>
        </span>
      </div>
      <Warnings warnings={report.warnings} />
      <div class="split" id="columns">
        <div class="stack">
          <Summary incident={incident} handoff={context?.handoff} />
          {context && incident.agents.length > 0 && <Output situation={context} note="As kept with the incident" />}
          {context && <Work situation={context} />}
        </div>
        <Activity
          about={incident.agent}
          actions={report.actions}
          events={report.events}
          deliveries={report.deliveries}
        />
      </div>
    </Layout>
  );
};
