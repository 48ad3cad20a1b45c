import { nearest } from '../../src/config/issues.ts';
import { agentPath } from '../../src/domain/paths.ts';
import { oneLine } from '../../src/domain/text.ts';
import type { AgentSummary, RelayStatus } from '../../src/domain/views.ts';
import { Failure } from '../usage.ts';
import type { TrackerClient } from './client.ts';

export interface FleetStatus {
  relays: RelayStatus[];
  warnings: string[];
}

export interface ListedAgent extends AgentSummary {
  relay: string;
  /** What a person types for it: its name, after its relay's where there are several. */
  label: string;
  /** Its route in the API, or that of a command such as "/message". */
  path(command?: string): string;
}

export function agentsIn({ relays }: FleetStatus): ListedAgent[] {
  return relays.flatMap(({ id, agents }) =>
    agents.map((agent) => {
      const label = relays.length > 1 ? `${id}/${agent.name}` : agent.name;
      return { ...agent, relay: id, label, path: (command?: string) => `/api${agentPath(id, agent.name, command)}` };
    }),
  );
}

export async function listAgents(tracker: TrackerClient): Promise<ListedAgent[]> {
  return agentsIn(await tracker.get<FleetStatus>('/api/status'));
}

/** By `name` or `relay/name`. Part of a name is never enough, since words sent to the wrong agent cannot be taken back. */
export function pickAgent(agents: ListedAgent[], typed: string): ListedAgent {
  const spellings = ({ relay, name }: ListedAgent): string[] => [name, `${relay}/${name}`];
  const exact = agents.filter((agent) => spellings(agent).includes(typed));
  const alike = agents.filter((agent) => spellings(agent).some((each) => each.toLowerCase() === typed.toLowerCase()));
  const fitting = exact.length > 0 ? exact : alike;
  const [only, other] = fitting;
  if (only && !other) return only;
  if (other) throw new Failure(oneLine(`"${typed}" could be ${fitting.map(({ label }) => label).join(' or ')}.`));
  const suggestion = nearest(typed, agents.flatMap(spellings));
  const advice = suggestion ? `Did you mean "${suggestion}"?` : '"progress-tracker status" lists them.';
  throw new Failure(oneLine(`There is no agent "${typed}". ${advice}`));
}
