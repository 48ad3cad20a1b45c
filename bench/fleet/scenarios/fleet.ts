import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../../../src/domain/duration.ts';
import { workerdUsage } from '../meter/runtime.ts';
import { gaps, mean, median, most, type Row, seconds, whole } from '../report.ts';
import { SimulatedHost } from '../simulation/host.ts';
import { watch } from '../watch.ts';
import { IDLE_MS, latencyRow, POLL_MS, stallSome } from './stalls.ts';

const RELAYS = 100;
const AGENTS = 50;
/** How late a tick may be and still count as on time. */
const LATENESS = 1.1;
/** How much the last third of the run may use over the third before, and still count as flat. */
const GROWTH = 1.1;

/** The full fleet. One agent of each relay stalls, some at each of the early polls. */
export async function fleet(durationMs: number): Promise<Row[]> {
  const relays = Array.from({ length: RELAYS }, (_, index) => new SimulatedHost(`r${index}`, AGENTS));
  return watch({ relays, settings: { idleThreshold: IDLE_MS } }, async (tracker) => {
    const startedAt = Date.now();
    const before = workerdUsage();
    const megabytes: number[] = [];
    const waves = Math.max(1, Math.floor((durationMs - IDLE_MS) / POLL_MS) - 3);
    while (Date.now() - startedAt < durationMs) {
      for (const [index, relay] of relays.entries()) {
        if (relay.polls.length > index % waves && relay.agents[0]?.stalls.length === 0) stallSome(relay, 1);
      }
      await sleep(SECOND);
      megabytes.push(workerdUsage().megabytes);
    }
    const cores = (workerdUsage().cpuSeconds - before.cpuSeconds) / ((Date.now() - startedAt) / SECOND);
    const waits = relays.flatMap(({ polls }) => gaps([startedAt, ...polls.map(({ at }) => at), Date.now()]));
    const failed = tracker.complaints.length;
    for (const complaint of tracker.complaints.slice(0, 3)) console.error(complaint);
    const third = Math.floor(megabytes.length / 3);
    const [middle, last] = [mean(megabytes.slice(third, -third)), mean(megabytes.slice(-third))];
    const polls = relays.flatMap((relay) => relay.polls);
    return [
      {
        measure: `Time between ticks, ${RELAYS} relays of ${AGENTS}, ${polls.length} ticks`,
        measured: `median ${seconds(median(waits))}, longest ${seconds(most(waits))}, ${failed} failed`,
        target: { text: 'every 30 s', met: most(waits) <= POLL_MS * LATENESS && failed === 0 },
      },
      { measure: "workerd's CPU use", measured: `${cores.toFixed(2)} of a core` },
      {
        measure: "workerd's memory, middle third of the run to last",
        measured: `${whole(middle)} MB to ${whole(last)} MB`,
        target: { text: 'flat', met: last <= middle * GROWTH },
      },
      latencyRow(
        `Threshold to action, ${RELAYS} relays`,
        relays.flatMap(({ agents }) => agents),
        POLL_MS,
      ),
    ];
  });
}
