import type { FC } from 'hono/jsx';
import type { Status } from '../../../domain/analysis.ts';
import { agentPath, segment } from '../../../domain/paths.ts';
import type { AgentSummary } from '../../../domain/views.ts';
import { Badge, ConditionBadge, Name, Where } from './basics.tsx';
import { NextStep, Since } from './time.tsx';

const URGENCY: Record<Status, number> = { blocked: 0, stuck: 0, error_loop: 0, working: 2, idle: 3 };

function rank(agent: AgentSummary): number {
  if (agent.stopped) return 4;
  return Math.min(URGENCY[agent.status], agent.incidentId || agent.next ? 1 : 3);
}

export function troubledFirst(agents: AgentSummary[]): AgentSummary[] {
  return agents.toSorted((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name, 'en', { numeric: true }));
}

export function isUnconfirmed({ condition, unconfirmed }: AgentSummary): boolean {
  return condition === 'done' && unconfirmed === true;
}

export const AgentBadge: FC<{ agent: AgentSummary }> = ({ agent }) => {
  if (agent.stopped) return <Badge tone="idle">Ended</Badge>;
  if (isUnconfirmed(agent)) return <Badge tone="idle">Unconfirmed ending</Badge>;
  return <ConditionBadge condition={agent.condition} />;
};

export const AgentTags: FC<{ agent: AgentSummary }> = ({ agent }) => (
  <>
    {agent.lead && <span class="tag">lead</span>}
    {agent.held && <span class="tag">left alone</span>}
    {agent.silenced && <span class="tag">silenced</span>}
    {agent.taskBlocked && <span class="tag">task blocked</span>}
  </>
);

function latestOf(agent: AgentSummary): string {
  if (isUnconfirmed(agent) && agent.lastActivity) return `Last: ${agent.lastActivity}`;
  return (agent.condition === 'working' && agent.lastActivity) || agent.reason;
}

const AgentRow: FC<{ relay: string; agent: AgentSummary }> = ({ relay, agent }) => (
  <tr id={`agent/${relay}/${segment(agent.name)}`}>
    <td>
      <div class="row">
        <a class="name" href={agentPath(relay, agent.name)}>
          <Name of={agent.name} />
        </a>
        <AgentTags agent={agent} />
      </div>
    </td>
    <td>
      <AgentBadge agent={agent} />
    </td>
    <td class="soft small">
      <Since at={agent.since} />
    </td>
    <td class="whole">
      {agent.task && <div class="clip">{agent.task}</div>}
      <div class="clip soft small">{latestOf(agent)}</div>
      <Where place={agent.place} />
    </td>
    <td class="whole small">{agent.next && <NextStep plan={agent.next} />}</td>
  </tr>
);

export const AgentTable: FC<{ relay: string; agents: AgentSummary[] }> = ({ relay, agents }) => (
  <table class="folds">
    <thead>
      <tr>
        <th class="w-l">Agent</th>
        <th class="w-m">Condition</th>
        <th class="w-s">For</th>
        <th>Task and latest</th>
        <th class="w-l">Next step</th>
      </tr>
    </thead>
    <tbody>
      {agents.map((agent) => (
        <AgentRow relay={relay} agent={agent} />
      ))}
    </tbody>
  </table>
);
