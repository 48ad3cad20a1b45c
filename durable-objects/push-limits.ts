import { MINUTE } from '../src/domain/duration.ts';
import { MAX_PUSHED_AGENTS } from '../src/engine/forgetting.ts';
import type { Agent } from '../src/policy/state.ts';

const PUSHES_PER_AGENT_PER_MINUTE = 300;
const PUSHES_PER_RELAY_PER_MINUTE = 3000;

/** Counts pushes in memory, which is enough: an object that is being flooded is not evicted. */
export class PushLimits {
  #since = 0;
  #total = 0;
  readonly #counts = new Map<string, number>();

  /** Why this push is refused, if it is. */
  refuse(name: string, agents: Agent[], now: number): string | undefined {
    if (now - this.#since >= MINUTE) {
      this.#since = now;
      this.#total = 0;
      this.#counts.clear();
    }
    const count = this.#counts.get(name) ?? 0;
    if (count >= PUSHES_PER_AGENT_PER_MINUTE)
      return `One agent may push ${PUSHES_PER_AGENT_PER_MINUTE} times a minute.`;
    if (this.#total >= PUSHES_PER_RELAY_PER_MINUTE)
      return `One relay takes ${PUSHES_PER_RELAY_PER_MINUTE} pushes a minute.`;
    const isNew = !agents.some((agent) => agent.name === name);
    if (isNew && agents.filter(({ listed }) => !listed).length >= MAX_PUSHED_AGENTS) {
      return `One relay takes pushes from ${MAX_PUSHED_AGENTS} agents.`;
    }
    this.#counts.set(name, count + 1);
    this.#total++;
    return undefined;
  }
}
