import type { FC } from 'hono/jsx';
import type { Incident, Severity, Silence } from '../../../domain/incident.ts';
import { agentPath, incidentPath } from '../../../domain/paths.ts';
import { plural } from '../../../domain/text.ts';
import type { AgentSummary, RelayStatus } from '../../../domain/views.ts';
import { silenceOver } from '../../../policy/silences.ts';
import { ACTION_LABELS, subjectOf, urgencyOf } from '../labels.ts';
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
  snoozed: boolean;
}

export interface SortedCalls {
  waiting: Call[];
  handled: Call[];
}

function agentOf({ incident, relay }: Call): AgentSummary | undefined {
  return relay.agents.find(({ name }) => name === incident.agent);
}

/** Its agent is working again, and the tracker is waiting to see that it lasts. */
function isRecovering(call: Call): boolean {
  return call.incident.condition !== 'manual' && call.relay.reachable && agentOf(call)?.status === 'working';
}

function isSnoozed({ agents, condition }: Incident, relay: RelayStatus, silences: Silence[], now: number): boolean {
  if (agents.length === 0) return silenceOver({ now, relay, silences }, null, condition) !== undefined;
  const silenced = new Set(relay.agents.filter((agent) => agent.silenced).map(({ name }) => name));
  return agents.every((name) => silenced.has(name));
}

function needsPerson(call: Call): boolean {
  const { state, severity } = call.incident;
  return state === 'escalated' && severity !== 'info' && !isRecovering(call) && !call.snoozed;
}

/** The agent's own reason is fresher than its incident's. */
function reasonOf(call: Call): string {
  const agent = agentOf(call);
  if (isRecovering(call)) return 'It is working again. The incident ends if that lasts';
  return agent?.condition === call.incident.condition ? agent.reason : call.incident.reason;
}

/** Such as "2 reminders, 1 restart". */
function triedText({ tried }: Incident): string {
  const steps = Map.groupBy(
    tried.filter(({ step }) => step !== 'escalate'),
    ({ step }) => step,
  );
  return [...steps].map(([step, times]) => plural(times.length, ACTION_LABELS[step].toLowerCase())).join(', ');
}

/** The worst and oldest first. */
export function callsOf(relays: RelayStatus[], silences: Silence[], now: number): SortedCalls {
  const weight = ({ incident }: Call): number => SEVERITY_ORDER.indexOf(incident.severity);
  const calls = relays
    .flatMap((relay) =>
      relay.incidents.map((incident) => ({ incident, relay, snoozed: isSnoozed(incident, relay, silences, now) })),
    )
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

const CallRow: FC<Call> = (call) => {
  const { incident, relay } = call;
  const agent = agentOf(call);
  const tone = isRecovering(call) ? 'working' : urgencyOf(incident.condition, incident);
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
            for <Since at={incident.since} />
            {incident.condition !== 'unreachable' && (
              <>
                {' on '}
                <Name of={relay.name} />
              </>
            )}
          </span>
        </div>
        <p>{reasonOf(call)}</p>
        {agent?.task && <p class="clip soft small">Task: {agent.task}</p>}
        {incident.agents.length > 1 && <AgentLinks relay={relay.id} names={incident.agents.slice(0, MOST_NAMES)} />}
        <p class="soft small dotted">
          {incident.acknowledgedBy && <span>Acknowledged by {incident.acknowledgedBy}</span>}
          {call.snoozed && <span>Snoozed</span>}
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
          {!call.snoozed && <SnoozeIncident incident={incident} />}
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
