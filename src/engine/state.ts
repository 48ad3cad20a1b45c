import { EMPTY_SITUATION, type Situation } from '../domain/situation.ts';
import { flushAlerts } from '../policy/incidents/alerts.ts';
import { type Agent, type Fleet, newFleet } from '../policy/state.ts';
import { beginTransaction, type Effects, type Transaction, type World } from '../policy/transaction.ts';
import type { AgentRecord } from '../record/record.ts';
import { situationOf } from '../record/situation.ts';

/** All that is known of one relay: what the policy has decided, and what has been seen of each agent. */
export interface RelayState {
  fleet: Fleet;
  memories: Map<string, AgentRecord>;
}

export function newRelayState(): RelayState {
  return { fleet: newFleet(), memories: new Map() };
}

export function agentNamed(state: RelayState, name: string): Agent | undefined {
  return state.fleet.agents.find((agent) => agent.name === name);
}

export function situationIn(state: RelayState, name: string): Situation {
  const memory = state.memories.get(name);
  return memory ? situationOf(memory) : EMPTY_SITUATION;
}

export function transactionOn(state: RelayState, world: World): Transaction {
  return beginTransaction(state.fleet, world, (name) => situationIn(state, name));
}

export function endTransaction(tx: Transaction): Effects {
  flushAlerts(tx);
  return tx.effects;
}

/** Makes one change to `state`, in place, and returns what must be stored and sent for it. */
export function transact(state: RelayState, world: World, change: (tx: Transaction) => void): Effects {
  const tx = transactionOn(state, world);
  change(tx);
  return endTransaction(tx);
}
