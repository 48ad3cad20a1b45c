import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../../../src/domain/duration.ts';
import { gaps, most, type Row, sum, whole } from '../report.ts';
import { SimulatedHost } from '../simulation/host.ts';
import type { PollSeen } from '../simulation/relay.ts';
import { watch } from '../watch.ts';
import { IDLE_MS, latencyRow, POLL_MS, stallSome, untilPolled } from './stalls.ts';

const RELAYS = 10;
const AGENTS = 50;
const SETTINGS = { idleThreshold: IDLE_MS, escalationThreshold: IDLE_MS + 20 * SECOND };

/** One call for each poll interval that an agent spends idle. The tracker's extra polls, at deadlines, add none. */
export function plainModelCalls(polls: PollSeen[]): number {
  const waits = gaps(polls.map(({ at }) => at));
  return sum(waits.map((wait, index) => wait * (polls[index + 1]?.idleAgents ?? 0))) / POLL_MS;
}

/** Ten relays, on which 1 to 10 agents stall at once, twice over. Of the first lot, none heeds its reminders. */
export async function latency(): Promise<Row[]> {
  const relays = Array.from({ length: RELAYS }, (_, index) => new SimulatedHost(`r${index}`, AGENTS));
  return watch({ relays, settings: SETTINGS }, async (_, { modelCalls }) => {
    await untilPolled(relays, 1);
    for (const [index, relay] of relays.entries()) stallSome(relay, index + 1, true);
    await untilPolled(relays, 2);
    for (const [index, relay] of relays.entries()) stallSome(relay, RELAYS - index);
    await sleep(2 * POLL_MS + IDLE_MS + 10 * SECOND);

    const agents = relays.flatMap((relay) => relay.agents);
    const callsFor = (stalled: boolean): number[] =>
      agents.filter(({ stalls }) => stalls.length > 0 === stalled).map(({ name }) => modelCalls.get(name) ?? 0);
    const [healthy, stalled] = [callsFor(false), callsFor(true)];
    return [
      latencyRow(`Threshold to action, ${RELAYS} relays`, agents, 2 * SECOND),
      {
        measure: `Model calls for ${healthy.length} healthy agents`,
        measured: whole(sum(healthy)),
        plain: '0',
        target: { text: 'none', met: sum(healthy) === 0 },
      },
      {
        measure: `Model calls for ${stalled.length} incidents`,
        measured: `${sum(stalled)}, at most ${most(stalled)} for one`,
        plain: whole(sum(relays.map(({ polls }) => plainModelCalls(polls)))),
        target: { text: 'at most 4 for one', met: most(stalled) <= 4 },
      },
    ];
  });
}
