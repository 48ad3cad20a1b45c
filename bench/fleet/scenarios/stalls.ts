import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../../../src/domain/duration.ts';
import { median, most, percentile, type Row, seconds } from '../report.ts';
import type { SimulatedAgent } from '../simulation/agent.ts';
import type { SimulatedRelay } from '../simulation/relay.ts';

export const POLL_MS = 30 * SECOND;
/** Shortened from five minutes. It passes between two polls, when the object has been evicted. */
export const IDLE_MS = 45 * SECOND;

const PATIENCE_MS = 60 * SECOND;

/** Has `count` agents that have never stalled stop at the same poll, so that they all fall due together. */
export function stallSome({ agents }: SimulatedRelay, count: number, deaf = false): void {
  for (const agent of agents.filter(({ stalls }) => stalls.length === 0).slice(0, count)) agent.stall(deaf);
}

export async function untilPolled(relays: SimulatedRelay[], times: number): Promise<void> {
  let [polls, polledAt] = [0, Date.now()];
  while (relays.some((relay) => relay.polls.length < times)) {
    const total = relays.reduce((count, relay) => count + Math.min(times, relay.polls.length), 0);
    if (total > polls) [polls, polledAt] = [total, Date.now()];
    if (Date.now() - polledAt > PATIENCE_MS) throw new Error('The tracker has stopped polling a relay.');
    await sleep(100);
  }
}

/** From each stall's threshold passing to the first key of its reminder. One that never came counts as endless. */
export function latencyRow(measure: string, agents: SimulatedAgent[], limitMs: number): Row {
  const latencies = agents
    .flatMap(({ stalls }) => stalls)
    .map(({ shownAt = 0, typedAt = Infinity }) => typedAt - shownAt - IDLE_MS);
  const p99 = percentile(latencies, 99);
  return {
    measure: `${measure}, ${latencies.length} stalls`,
    measured: `p99 ${seconds(p99)}, median ${seconds(median(latencies))}, worst ${seconds(most(latencies))}`,
    plain: `${seconds(POLL_MS - (IDLE_MS % POLL_MS))}, at the next poll`,
    target: { text: `p99 under ${limitMs / SECOND} s`, met: p99 < limitMs && latencies.every((ms) => ms >= 0) },
  };
}
