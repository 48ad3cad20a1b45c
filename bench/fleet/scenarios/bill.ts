import { setTimeout as sleep } from 'node:timers/promises';
import { DATABASE_BYTES, ROOM_MADE_AT } from '../../../src/domain/allowance.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../../src/domain/duration.ts';
import { fleetRefreshInterval } from '../../../src/http/dashboard/refresh.ts';
import type { Readings } from '../meter/readings.ts';
import { METERS, monthlyBill, monthlyItems, shareOfFree, type Usage } from '../prices.ts';
import { type Row, sum, whole } from '../report.ts';
import { SimulatedHost } from '../simulation/host.ts';
import { watch } from '../watch.ts';
import { EVICTING_POLL_MS } from './quiet.ts';
import { POLL_MS, stallSome, untilPolled } from './stalls.ts';
import { keptOfHour, keptOfStall, TASKS_A_DAY } from './storage.ts';

/** Assumed: what a real network and real terminals add to each answer from a host. The object is billed meanwhile. */
const RELAY_DELAY_MS = 500;
/** Assumed: how often a day each agent stalls, is reminded, and recovers. */
const STALLS_A_DAY = 4;
const QUIET_TICKS = 3;
const SETTINGS = { pollInterval: EVICTING_POLL_MS, idleThreshold: 5 * SECOND, recoveryWindow: 5 * SECOND };

const RETENTION_DAYS = 90;
const NOTHING = weighted();

/** What each thing costs. `upkeep` is one relay's hour of tasks, tokens and rollups. */
interface Costs {
  tick: Usage;
  cron: Usage;
  /** One relay's part in a refresh of the fleet page. */
  view: Usage;
  stall: Usage;
  upkeep: Usage;
  bytes: { stall: number; upkeep: number; object: number };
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
    workerRequests: 0,
    objectRequests: rounds.length + wakes.length,
    objectSeconds: sum([...rounds.map(({ activeMs }) => activeMs), ...wakes.map(({ ms }) => ms)]) / SECOND,
    objectRowsWritten: sum(rounds.map(({ rowsWritten }) => rowsWritten)),
    objectRowsRead: sum(rounds.map(({ rowsRead }) => rowsRead)),
    d1RowsWritten: sum(d1.map(({ rowsWritten }) => rowsWritten)),
    d1RowsRead: sum(d1.map(({ rowsRead }) => rowsRead)),
  };
}

/** Quiet ticks, a refresh, stalls from first sight to the incident's end, one cron run, and at last pruning. */
async function measureCosts(agents: number, untilBothTimed: () => Promise<void>): Promise<Costs> {
  const relay = new SimulatedHost('billed', agents, { hooks: true });
  const setup = { relays: [relay], settings: SETTINGS, relayDelayMs: RELAY_DELAY_MS, withoutCron: true };
  return watch(setup, async (tracker) => {
    const afterPoll = async (times: number): Promise<number> => {
      await untilPolled([relay], times);
      await sleep(3 * SECOND);
      return Date.now();
    };
    // The second poll comes early, to take the relay's place in the interval.
    const quietFrom = await afterPoll(2);
    const viewFrom = await afterPoll(2 + QUIET_TICKS);
    // Long enough for the object to be evicted, so that the refresh pays for loading it.
    await sleep(EVICTING_POLL_MS - 5.5 * SECOND);
    const [status] = await tracker.status();
    const stallFrom = await afterPoll(relay.polls.length + 1);
    stallSome(relay, 1);
    const isOpen = (): Promise<unknown> =>
      tracker.database.prepare("SELECT 1 FROM incidents WHERE state <> 'resolved'").first();
    do await afterPoll(relay.polls.length + 1);
    while (relay.agents[0]?.isIdle || (await isOpen()));
    const cronFrom = Date.now();
    await tracker.runCron();
    const readings = await tracker.readings();
    const tick = weighted([1 / QUIET_TICKS, usageBetween(readings, quietFrom, viewFrom)]);
    await untilBothTimed();
    const [keptStall, keptHour] = [await keptOfStall(tracker.database), await keptOfHour(tracker.database, agents)];
    // At worst a task's start, commit and end each pass through the object's outbox alone, as do the hour's tokens.
    const batches = (3 * agents * TASKS_A_DAY) / 24 + 60 / agents;
    return {
      tick,
      view: usageBetween({ ...readings, rounds: {} }, viewFrom, stallFrom),
      // The polls that would have been made meanwhile are counted among the quiet ticks.
      stall: weighted(
        [1, usageBetween(readings, stallFrom, cronFrom)],
        [-Math.floor((cronFrom - stallFrom) / EVICTING_POLL_MS), tick],
        [keptStall.pruned, { ...NOTHING, d1RowsWritten: 1 }],
      ),
      cron: usageBetween(readings, cronFrom, Infinity),
      upkeep: { ...NOTHING, objectRowsWritten: 2 * batches, d1RowsWritten: keptHour.written + keptHour.pruned },
      bytes: { stall: keptStall.bytes, upkeep: keptHour.bytes, object: status?.lastTick?.stateBytes ?? 0 },
    };
  });
}

function billRows(relays: number, agents: number, costs: Costs, limit: number): Row[] {
  const { tick, cron, view, stall, upkeep, bytes } = costs;
  const ticks = (relays * DAY) / POLL_MS;
  const refreshes = DAY / fleetRefreshInterval(relays);
  const [stalls, hours] = [relays * agents * STALLS_A_DAY, (relays * DAY) / HOUR];
  const common = weighted(
    [(relays * DAY) / MINUTE, cron],
    [relays * refreshes, view],
    [refreshes + DAY / MINUTE, { ...NOTHING, workerRequests: 1 }],
  );
  const daily = weighted([ticks, tick], [1, common], [stalls, stall], [hours, upkeep]);
  const plain = weighted([ticks, { ...tick, objectRowsWritten: agents + 1 }], [1, common]);
  const dailyBytes = stalls * bytes.stall + hours * bytes.upkeep;
  const room = ROOM_MADE_AT * DATABASE_BYTES[limit === 0 ? 'free' : 'paid'];
  const stored = { d1: Math.min(RETENTION_DAYS * dailyBytes, room), objects: relays * bytes.object };
  const price = (usage: Usage, usd: number): string =>
    usd === 0 ? `$0, ${whole(100 * shareOfFree(usage))}% of Free` : `$${usd.toFixed(2)}`;
  const describe = ({ objectSeconds, objectRowsWritten, d1RowsWritten }: Usage): string =>
    `${objectSeconds.toFixed(2)} s awake, ${whole(objectRowsWritten)} + ${whole(d1RowsWritten)} D1 rows`;
  const items = Object.entries(monthlyItems(daily, stored)).filter(([, usd]) => usd > 0);
  return [
    ...Object.entries({
      'a quiet tick with hooks': tick,
      'a refresh': view,
      'a stall': stall,
      "an hour's books": upkeep,
    }).map(([name, usage]) => ({ measure: `Cost of ${name}, ${agents} agents`, measured: describe(usage) })),
    {
      measure: `History, ${relays} of ${agents} agents`,
      measured: `${whole(dailyBytes / 1e6)} MB a day, ${whole(stored.d1 / dailyBytes)} days kept`,
    },
    {
      measure: `Monthly bill, ${relays} of ${agents} agents`,
      measured: price(daily, monthlyBill(daily, stored)),
      plain: price(plain, monthlyBill(plain)),
      target: { text: limit === 0 ? '$0' : `under $${limit}`, met: monthlyBill(daily, stored) <= limit },
    },
    ...items.map(([name, usd]) => ({ measure: `  of which ${name}`, measured: `$${usd.toFixed(2)}` })),
  ];
}

export async function bill(): Promise<Row[]> {
  // Measuring storage is heavy, and would lengthen the other fleet's time awake.
  const timed = Promise.withResolvers<void>();
  let waiting = 0;
  const untilBothTimed = (): Promise<void> => {
    if (++waiting === 2) timed.resolve();
    return timed.promise;
  };
  const [small, large] = (await Promise.all(
    [10, 50].map((agents) => measureCosts(agents, untilBothTimed).finally(timed.resolve)),
  )) as [Costs, Costs];
  return [...billRows(1, 10, small, 0), ...billRows(100, 50, large, 40)];
}
