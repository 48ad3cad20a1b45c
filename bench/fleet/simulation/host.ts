import { fillBatch } from '../../../cli/host/batch.ts';
import { Journal } from '../../../cli/host/journal.ts';
import type { Observation } from '../../../src/domain/observation.ts';
import type { HookPush } from '../../../src/domain/push.ts';
import { HOST_PROTOCOL, type HostPollReply, pollRequestSchema } from '../../../src/relays/monitoring/protocol.ts';
import { SimulatedAgent } from './agent.ts';
import { connectionsOf, newPoll, type PollSeen, type RelayRequest, type SimulatedRelay } from './relay.ts';

export const HEAD = {
  process: 'running',
  runId: 'first',
  cli: 'claude',
  can: { type: true, message: false, stop: false, start: false, resume: false },
  personAttached: false,
  atShell: false,
  memoryMb: 412,
} satisfies Partial<Observation>;

const HOOKED = ['prompt', 'call', 'result', 'turn_end'];

/** A host with simulated agents in place of terminals. Its journal and its batching are the real host's. */
export class SimulatedHost implements SimulatedRelay {
  readonly id: string;
  readonly agents: SimulatedAgent[];
  readonly polls: PollSeen[] = [];
  readonly #journal = new Journal(':memory:');
  readonly #hooks: boolean;
  #listings = 0;

  /** `hooks`: each call and result is reported by a hook as well as by the transcript. */
  constructor(id: string, size: number, { hooks = false } = {}) {
    this.#hooks = hooks;
    this.id = id;
    this.agents = Array.from({ length: size }, (_, index) => new SimulatedAgent(`${id}-agent-${index}`, index));
  }

  answer({ path, body }: RelayRequest): unknown {
    if (path === '/poll') return this.#poll(body);
    if (path === '/connections') {
      this.#listings++;
      return { connections: connectionsOf(this.agents), host_protocol: HOST_PROTOCOL };
    }
    const [, , name, route] = path.split('/');
    const agent = this.agents.find((each) => each.name === name);
    if (!agent) return undefined;
    if (route === undefined) return { ...HEAD, name, screen: agent.screen() };
    if (route === 'type') agent.type(JSON.parse(body).text, Date.now());
    else if (route === 'key') agent.press(JSON.parse(body).key, Date.now());
    else return undefined;
    return { success: true };
  }

  #poll(body: string): HostPollReply {
    const journal = this.#journal;
    const poll = newPoll(this.agents, 1 + this.#listings);
    this.#listings = 0;
    const pushes: HookPush[] = [];
    for (const agent of this.agents) {
      const news = agent.advance(poll.at);
      for (const event of news.events.filter(({ kind }) => HOOKED.includes(kind))) {
        pushes.push({ cli: 'claude', sessionId: agent.name, events: [{ ...event, fromHook: true }] });
      }
      journal.append(agent.name, 'events', news.events);
      journal.append(agent.name, 'newLogLines', news.newLogLines);
      journal.append(agent.name, 'messages', news.messages);
      journal.setLatest(agent.name, 'workspace', news.workspace);
      journal.setLatest(agent.name, 'task', agent.task);
      journal.setLatest(agent.name, 'screen', agent.screen());
    }
    const heads = this.agents.map(({ name }) => ({ observation: { ...HEAD, name, sessionId: name }, runSeq: 0 }));
    const { cursor } = pollRequestSchema.parse(JSON.parse(body));
    const reply = fillBatch(journal, heads, cursor, { now: poll.at, skew: 0 });
    this.polls.push({ ...poll, read: reply.agents.filter(({ unread }) => !unread).map(({ name }) => name) });
    return this.#hooks ? { ...reply, news: { pushes, handed: [] } } : reply;
  }
}
