import type { FC } from 'hono/jsx';
import { statusSchema } from '../../../domain/analysis.ts';
import { isTickOverdue } from '../../../domain/clock.ts';
import { relayPath } from '../../../domain/paths.ts';
import type { RelayStatus } from '../../../domain/views.ts';
import { STATUS_LABELS } from '../labels.ts';
import { useViewer } from '../viewer.ts';
import { AgentTable, troubledFirst } from './agent-table.tsx';
import { Badge, Card, Empty, Name } from './basics.tsx';
import { Ago } from './time.tsx';

export const Census: FC<{ relays: RelayStatus[] }> = ({ relays }) => {
  const agents = relays.flatMap((relay) => (relay.reachable ? relay.agents : [])).filter((agent) => !agent.stopped);
  return (
    <ul class="legend">
      {statusSchema.options.map((status) => {
        const count = agents.filter((agent) => agent.status === status).length;
        return (
          count > 0 && (
            <li class={`tone-${status}`}>
              <span class="dot" />
              <b>{count}</b> {STATUS_LABELS[status].toLowerCase()}
            </li>
          )
        );
      })}
    </ul>
  );
};

/** A relay that is not being checked must not pass for a quiet one. */
export function isOverdue({ type, lastTickAt, pollIntervalMs }: RelayStatus, now: number): boolean {
  return type !== 'push' && lastTickAt !== undefined && isTickOverdue(lastTickAt, pollIntervalMs, now);
}

const NoAgents: FC<{ relay: RelayStatus }> = ({ relay }) => {
  if (relay.error) return null;
  if (relay.type === 'push') {
    return (
      <Empty title="No agent has reported yet" example="progress-tracker hooks --help">
        An agent appears here with its first hook event or heartbeat.
      </Empty>
    );
  }
  if (!relay.reachable) return <Empty title="Waiting for the first poll">This takes up to a minute.</Empty>;
  return <Empty title="No agents are running">Start one on this relay, and it appears at the next poll.</Empty>;
};

export const RelayCard: FC<{ relay: RelayStatus; most?: number }> = ({ relay, most = relay.agents.length }) => (
  <Card
    id={`relay/${relay.id}`}
    title={
      <>
        <a href={relayPath(relay.id)}>
          <Name of={relay.name} />
        </a>
        {relay.error && <Badge tone="stuck">Unreachable</Badge>}
        {isOverdue(relay, useViewer().now) && <Badge tone="blocked">Not being checked</Badge>}
        {relay.mode === 'observe' && <span class="tag">observing only</span>}
      </>
    }
    note={
      <span class="dotted">
        {relay.type !== 'unknown' && <span>{relay.type}</span>}
        {relay.lastTickAt && (
          <span>
            checked <Ago at={relay.lastTickAt} />
          </span>
        )}
      </span>
    }
  >
    {relay.error && (
      <div class="body" id={`error/${relay.id}`}>
        <p>{relay.error}</p>
        {relay.agents.length > 0 && (
          <p class="soft small">Its agents are shown as last seen, and their clocks stand still.</p>
        )}
      </div>
    )}
    {relay.agents.length === 0 ? (
      <NoAgents relay={relay} />
    ) : (
      <AgentTable relay={relay.id} agents={troubledFirst(relay.agents).slice(0, most)} />
    )}
    {relay.agents.length > most && (
      <p class="body small">
        <a class="link" href={relayPath(relay.id)}>
          See all {relay.agents.length} agents
        </a>
      </p>
    )}
  </Card>
);
