import { agentConfigFor } from '../config/thresholds.ts';
import { type AgentCommand, type CommandResult, runCommand } from '../policy/commands.ts';
import type { Transaction } from '../policy/transaction.ts';
import { addAgent } from './absorb.ts';
import { forgetOnRequest } from './forgetting.ts';
import { agentNamed, type RelayState } from './state.ts';

/** Undefined when there is no such agent. One that has never run can be started by its recipe, or by the host's. */
export function commandAgent(
  tx: Transaction,
  state: RelayState,
  name: string,
  command: AgentCommand,
  by: string,
  relayType: string | undefined,
): CommandResult | undefined {
  const hasRecipe = relayType === 'agent-relay' && agentConfigFor(tx.relay, name).spawn !== undefined;
  let agent = agentNamed(state, name);
  if (command.type === 'forget') return agent && forgetOnRequest(tx, state, agent, by);
  if (!agent && command.type === 'start' && (hasRecipe || relayType === 'monitoring')) {
    agent = addAgent(tx, name, true);
    agent.process = 'released';
    agent.life = { stage: 'stopped' };
    agent.can = { ...agent.can, start: true };
  }
  // The recipe may have been added since the relay last listed the agent.
  if (agent && hasRecipe) agent.can = { ...agent.can, start: true };
  return agent && runCommand(tx, agent, command, by);
}
