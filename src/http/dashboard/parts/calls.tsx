import type { FC } from 'hono/jsx';
import type { Incident, Severity } from '../../../domain/incident.ts';
import type { RelayStatus } from '../../../domain/views.ts';
import { ACTION_LABELS, subjectOf, toneOf } from '../labels.ts';
import { agentPath, incidentPath } from '../paths.ts';
import { Card, ConditionBadge, Name } from './basics.tsx';
import { Acknowledge, SnoozeIncident } from './controls.tsx';
import { AdminOnly } from './forms.tsx';
import { Ago, NextStep, Since } from './time.tsx';

const MOST_CALLS = 30;
const MOST_NAMES = 8;
const SEVERITY_ORDER: Severity[] = ['critical', 'warning', 'info'];

/** An unresolved incident, with the relay that it is on. */
export interface Call {
  incident: Incident;
  relay: RelayStatus;
}

/** The worst and oldest first. */
export function callsOf(relays: RelayStatus[]): { waiting: Call[]; handled: Call[] } {
  const weight = ({ incident }: Call): number => SEVERITY_ORDER.indexOf(incident.severity);
  const needsPerson = ({ incident }: Call): boolean => incident.state === 'escalated' && incident.severity !== 'info';
  const calls = relays
    .flatMap((relay) => relay.incidents.map((incident) => ({ incident, relay })))
    .sort((a, b) => weight(a) - weight(b) || a.incident.since - b.incident.since);
  return { waiting: calls.filter(needsPerson), handled: calls.filter((call) => !needsPerson(call)) };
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

const CallRow: FC<Call> = ({ incident, relay }) => {
  const agent = relay.agents.find(({ name }) => name === incident.agent);
  const href = agent ? agentPath(relay.id, agent.name) : incidentPath(incident.id);
  const tried = incident.tried.at(-1);
  return (
    <li id={`call/${incident.id}`} class={`call tone-${toneOf(incident.condition)}`}>
      <div>
        <div class="row">
          <a class="name" href={href}>
            <Name of={subjectOf(incident, relay.name)} />
          </a>
          <ConditionBadge condition={incident.condition} />
          {incident.severity === 'critical' && <span class="tag">critical</span>}
          <span class="soft small">
            for <Since at={incident.since} /> on <Name of={relay.name} />
          </span>
        </div>
        <p>{incident.reason}</p>
        {incident.agents.length > 1 && <AgentLinks relay={relay.id} names={incident.agents.slice(0, MOST_NAMES)} />}
        <p class="soft small dotted">
          {incident.acknowledgedBy && <span>Acknowledged by {incident.acknowledgedBy}</span>}
          {agent?.silenced && <span>Snoozed</span>}
          {tried && (
            <span>
              {ACTION_LABELS[tried.step]} <Ago at={tried.at} />
            </span>
          )}
          {agent?.next && (
            <span>
              Next: <NextStep plan={agent.next} />
            </span>
          )}
        </p>
      </div>
      <div class="controls">
        <AdminOnly>
          <Acknowledge incident={incident} />
          <SnoozeIncident incident={incident} />
        </AdminOnly>
        <a class="button" href={href}>
          Open
        </a>
      </div>
    </li>
  );
};

export const Calls: FC<{ id: string; title: string; calls: Call[] }> = ({ id, title, calls }) =>
  calls.length === 0 ? null : (
    <Card id={id} title={title} note={calls.length > MOST_CALLS && `The first ${MOST_CALLS} of ${calls.length}`}>
      <ul>
        {calls.slice(0, MOST_CALLS).map((call) => (
          <CallRow {...call} />
        ))}
      </ul>
    </Card>
  );
