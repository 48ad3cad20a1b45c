import type { FC } from 'hono/jsx';
import type { Incident } from '../../../domain/incident.ts';
import { agentPath, incidentPath } from '../../../domain/paths.ts';
import { plural } from '../../../domain/text.ts';
import { ACTION_LABELS, subjectOf, urgencyOf } from '../labels.ts';
import { agentOf, isRecovering, type OpenIncident } from '../triage.ts';
import { Card, ConditionBadge, Name, Where } from './basics.tsx';
import { Acknowledge, SnoozeIncident } from './controls.tsx';
import { AdminOnly } from './forms.tsx';
import { Ago, NextStep, Since } from './time.tsx';

const MOST_INCIDENTS = 30;
const MOST_NAMES = 8;

/** The agent's own reason is fresher than its incident's. */
function reasonOf(open: OpenIncident): string {
  const agent = agentOf(open);
  if (isRecovering(open)) return 'It is working again. The incident ends if that lasts';
  return agent?.condition === open.incident.condition ? agent.reason : open.incident.reason;
}

/** Such as "2 reminders, 1 restart". */
function triedText({ tried }: Incident): string {
  const steps = Map.groupBy(
    tried.filter(({ step }) => step !== 'escalate'),
    ({ step }) => step,
  );
  return [...steps].map(([step, times]) => plural(times.length, ACTION_LABELS[step].toLowerCase())).join(', ');
}

export const AgentLinks: FC<{ relay: string; names: string[] }> = ({ relay, names }) => (
  <span class="row">
    {names.map((name) => (
      <a class="link" href={agentPath(relay, name)}>
        <Name of={name} />
      </a>
    ))}
  </span>
);

const OpenIncidentRow: FC<OpenIncident> = (open) => {
  const { incident, relay } = open;
  const agent = agentOf(open);
  const tone = isRecovering(open) ? 'working' : urgencyOf(incident.condition, incident);
  const href = agent ? agentPath(relay.id, agent.name) : incidentPath(incident.id);
  const tried = triedText(incident);
  return (
    <li id={`call/${incident.id}`} class={`call tone-${tone}`}>
      <div>
        <div class="row">
          <a class="name" href={href}>
            <Name of={subjectOf(incident, relay.name)} />
          </a>
          <ConditionBadge condition={incident.condition} />
          {incident.severity === 'critical' && <span class="tag urgent">critical</span>}
          <span class="soft small">
            for <Since at={incident.changedAt ?? incident.since} />
            {incident.condition !== 'unreachable' && (
              <>
                {' on '}
                <Name of={relay.name} />
              </>
            )}
          </span>
        </div>
        <p>{reasonOf(open)}</p>
        {agent?.task && <p class="clip soft small">Task: {agent.task}</p>}
        <Where place={agent?.place} />
        {incident.agents.length > 1 && <AgentLinks relay={relay.id} names={incident.agents.slice(0, MOST_NAMES)} />}
        <p class="soft small dotted">
          {incident.acknowledgedBy && <span>Acknowledged by {incident.acknowledgedBy}</span>}
          {open.snoozed && <span>Snoozed</span>}
          {tried && <span>Tried {tried}</span>}
          {incident.escalatedAt && (
            <span>
              Escalated <Ago at={incident.escalatedAt} />
            </span>
          )}
          {agent?.next && (
            <span class="unbroken">
              Next: <NextStep plan={agent.next} />
            </span>
          )}
        </p>
      </div>
      <div class="controls">
        <AdminOnly>
          <Acknowledge incident={incident} />
          {!open.snoozed && <SnoozeIncident incident={incident} />}
        </AdminOnly>
        <a class="button" href={href}>
          Open
        </a>
      </div>
    </li>
  );
};

export const OpenIncidents: FC<{ id: string; title: string; incidents: OpenIncident[] }> = ({
  id,
  title,
  incidents,
}) =>
  incidents.length === 0 ? null : (
    <Card
      id={id}
      title={title}
      note={incidents.length > MOST_INCIDENTS && `The first ${MOST_INCIDENTS} of ${incidents.length}`}
    >
      <ul>
        {incidents.slice(0, MOST_INCIDENTS).map((open) => (
          <OpenIncidentRow {...open} />
        ))}
      </ul>
    </Card>
  );
