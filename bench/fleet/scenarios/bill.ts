import { setTimeout as sleep } from 'node:timers/promises';
import { DAY, MINUTE, SECOND } from '../../../src/domain/duration.ts';
import type { Readings } from '../meter/readings.ts';
import { METERS, monthlyBill, shareOfFree, type Usage } from '../prices.ts';
import { type Row, sum, whole } from '../report.ts';
import { SimulatedHost } from '../simulation/host.ts';
import { watch } from '../watch.ts';
import { EVICTING_POLL_MS } from './quiet.ts';
import { POLL_MS, stallSome, untilPolled } from './stalls.ts';

/** Assumed: what a real network and real terminals add to each answer from a host. The object is billed meanwhile. */
const RELAY_DELAY_MS = 500;
/** Assumed: how often a day each agent stalls, is reminded, and recovers. */
const STALLS_A_DAY = 4;
const QUIET_TICKS = 3;
const SETTINGS = { pollInterval: EVICTING_POLL_MS, idleThreshold: 5 * SECOND, recoveryWindow: 5 * SECOND };

/** What each of three things costs. */
interface Costs {
  tick: Usage;
  cron: Usage;
  stall: Usage;
}

function weighted(...parts: [times: number, usage: Usage][]): Usage {
  const entries = METERS.map((meter) => [meter, sum(parts.map(([times, usage]) => times * usage[meter]))]);
  return Object.fromEntries(entries) as unknown as Usage;
}

function usageBetween(readings: Readings, from: number, to: number): Usage {
  const within = <Item extends { at: number }>(items: Item[]): Item[] =>
    items.filter(({ at }) => at >= from && at < to);
  const rounds = within(Object.values(readings.rounds).flat());
  const [wakes, d1] = [within(readings.wakes), within(readings.d1)];
  return {
    objectRequests: rounds.length + wakes.length,
    objectSeconds: sum([...rounds.map(({ activeMs }) => activeMs), ...wakes.map(({ ms }) => ms)]) / SECOND,
    objectRowsWritten: sum(rounds.map(({ rowsWritten }) => rowsWritten)),
    objectRowsRead: sum(rounds.map(({ rowsRead }) => rowsRead)),
    d1RowsWritten: sum(d1.map(({ rowsWritten }) => rowsWritten)),
    d1RowsRead: sum(d1.map(({ rowsRead }) => rowsRead)),
  };
}

/** Quiet ticks, then one stall from its first sight to the incident's end, then one cron run. */
async function measureCosts(agents: number): Promise<Costs> {
  const relay = new SimulatedHost('billed', agents);
  const setup = { relays: [relay], settings: SETTINGS, relayDelayMs: RELAY_DELAY_MS, withoutCron: true };
  return watch(setup, async (tracker) => {
    const afterPoll = async (times: number): Promise<number> => {
      await untilPolled([relay], times);
      await sleep(3 * SECOND);
      return Date.now();
    };
    // The second poll comes early, to take the relay's place in the interval.
    const quietFrom = await afterPoll(2);
    const stallFrom = await afterPoll(2 + QUIET_TICKS);
    stallSome(relay, 1);
    do await afterPoll(relay.polls.length + 1);
    while (relay.agents[0]?.isIdle || (await tracker.status())[0]?.incidents.length);
    const cronFrom = Date.now();
    await tracker.runCron();
    const readings = await tracker.readings();
    return {
      tick: weighted([1 / QUIET_TICKS, usageBetween(readings, quietFrom, stallFrom)]),
      stall: usageBetween(readings, stallFrom, cronFrom),
      cron: usageBetween(readings, cronFrom, Infinity),
    };
  });
}

function billRows(relays: number, agents: number, { tick, cron, stall }: Costs, limit: number): Row[] {
  const ticks = (relays * DAY) / POLL_MS;
  const crons: [number, Usage] = [(relays * DAY) / MINUTE, cron];
  const daily = weighted([ticks, tick], crons, [relays * agents * STALLS_A_DAY, stall]);
  const plain = weighted([ticks, { ...tick, objectRowsWritten: agents + 1 }], crons);
  const price = (usage: Usage): string =>
    monthlyBill(usage) === 0 ? `$0, ${whole(100 * shareOfFree(usage))}% of Free` : `$${monthlyBill(usage).toFixed(2)}`;
  const describe = ({ objectSeconds, objectRowsWritten, d1RowsWritten }: Usage): string =>
    `${objectSeconds.toFixed(2)} s awake, ${whole(objectRowsWritten)} + ${whole(d1RowsWritten)} D1 rows`;
  return [
    { measure: `Cost of a quiet tick, ${agents} agents`, measured: describe(tick) },
    { measure: `Cost of a stall, ${agents} agents`, measured: describe(stall) },
    {
      measure: `Monthly bill, ${relays} of ${agents} agents`,
      measured: price(daily),
      plain: price(plain),
      target: { text: limit === 0 ? '$0' : `under $${limit}`, met: monthlyBill(daily) <= limit },
    },
  ];
}

export async function bill(): Promise<Row[]> {
  const [small, large] = await Promise.all([measureCosts(10), measureCosts(50)]);
  return [...billRows(1, 10, small, 0), ...billRows(100, 50, large, 40)];
}
