import type { SimulatedAgent } from './agent.ts';

export interface RelayRequest {
  method: string;
  /** What follows `/api/monitoring`. */
  path: string;
  body: string;
}

/** One poll, as the relay saw it. */
export interface PollSeen {
  at: number;
  /** The poll's own requests. Those of a reminder are not among them. */
  requests: number;
  /** The agents whose output it returned, in the order asked for. */
  read: string[];
  idleAgents: number;
}

export interface SimulatedRelay {
  id: string;
  agents: SimulatedAgent[];
  polls: PollSeen[];
  /** Text, or a value to send as JSON. Undefined when there is no such route. */
  answer(request: RelayRequest): unknown;
}

export function newPoll(agents: SimulatedAgent[], requests: number): PollSeen {
  return { at: Date.now(), requests, read: [], idleAgents: agents.filter(({ isIdle }) => isIdle).length };
}

export function connectionsOf(agents: SimulatedAgent[]): object[] {
  return agents.map(({ name }) => ({ id: name, agent_name: name, status: 'active', created_at: 0 }));
}
