import { SimulatedAgent } from './agent.ts';
import { connectionsOf, newPoll, type PollSeen, type RelayRequest, type SimulatedRelay } from './relay.ts';

/** A plain monitoring API, where each agent's output costs a request. */
export class DirectRelay implements SimulatedRelay {
  readonly id: string;
  readonly agents: SimulatedAgent[];
  readonly polls: PollSeen[] = [];

  constructor(id: string, size: number) {
    this.id = id;
    this.agents = Array.from({ length: size }, (_, index) => new SimulatedAgent(`${id}-agent-${index}`, index));
  }

  answer({ path }: RelayRequest): unknown {
    if (path === '/connections') {
      this.polls.push(newPoll(this.agents, 1));
      return { connections: connectionsOf(this.agents) };
    }
    const poll = this.polls.at(-1);
    const agent = this.agents.find(({ name }) => path === `/connections/${name}/logs`);
    if (!agent || !poll) return undefined;
    poll.requests++;
    poll.read.push(agent.name);
    agent.advance(Date.now());
    return agent.screen().lines.join('\n');
  }
}
