import { SECOND } from '../../../src/domain/duration.ts';
import { gaps, mean, most, type Row } from '../report.ts';
import { DirectRelay } from '../simulation/direct.ts';
import { watch } from '../watch.ts';
import { stallSome, untilPolled } from './stalls.ts';

const AGENTS = 120;
const SUSPECTS = 10;
const DEFAULT_BUDGET = 45;
/** Three polls read everyone once; by the sixth, those who have stalled have been seen to. */
const SETTLING_POLLS = 6;

export interface DirectCounts {
  mostRequests: number;
  mostConnections: number;
  /** The most ticks that any agent went from one read to the next. */
  longestWait: number;
  /** The mean of the same, for each kind of agent. */
  suspectWait: number;
  healthyWait: number;
}

/** A relay with more agents than one tick's requests can read, ten of them stalled. */
export async function countDirect(polls: number, requestBudget?: number): Promise<DirectCounts> {
  const relay = new DirectRelay('direct', AGENTS);
  stallSome(relay, SUSPECTS);
  const settings = { pollInterval: SECOND, requestBudget };
  return watch({ relays: [relay], settings, relayDelayMs: 10, unseeded: true }, async (_, traffic) => {
    await untilPolled([relay], SETTLING_POLLS + polls + 1);
    const ended = relay.polls.slice(0, -1);
    const readsOf = (name: string): number[] => ended.flatMap(({ read }, tick) => (read.includes(name) ? tick : []));
    const meanWait = (suspect: boolean): number =>
      mean(
        relay.agents
          .filter(({ isIdle }) => isIdle === suspect)
          .flatMap(({ name }) => gaps(readsOf(name).filter((tick) => tick >= SETTLING_POLLS))),
      );
    return {
      mostRequests: most(ended.map(({ requests }) => requests)),
      mostConnections: traffic.mostConnections,
      longestWait: most(relay.agents.flatMap(({ name }) => gaps([-1, ...readsOf(name), ended.length]))),
      suspectWait: meanWait(true),
      healthyWait: meanWait(false),
    };
  });
}

export async function direct(): Promise<Row[]> {
  const { mostRequests, mostConnections, longestWait, suspectWait, healthyWait } = await countDirect(20);
  return [
    {
      measure: `Requests in a tick, direct relay of ${AGENTS}`,
      measured: `at most ${mostRequests}, ${mostConnections} at once`,
      plain: String(1 + AGENTS),
      target: { text: `at most ${DEFAULT_BUDGET}`, met: mostRequests <= DEFAULT_BUDGET },
    },
    {
      measure: `Ticks between reads of one agent, with ${SUSPECTS} suspects`,
      measured: `suspect ${suspectWait.toFixed(1)}, healthy ${healthyWait.toFixed(1)}, longest ${longestWait}`,
      plain: '1',
      target: { text: 'suspects first, none starved', met: suspectWait < healthyWait && longestWait <= 6 },
    },
  ];
}
