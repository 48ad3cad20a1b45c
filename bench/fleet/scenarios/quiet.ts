import type { RelayStatus } from '../../../src/domain/views.ts';
import type { Round } from '../meter/readings.ts';
import { sum } from '../report.ts';
import { SimulatedHost } from '../simulation/host.ts';
import type { PollSeen } from '../simulation/relay.ts';
import { watch } from '../watch.ts';
import { untilPolled } from './stalls.ts';

/** Long enough for workerd to evict an object, which takes 10 s. */
export const EVICTING_POLL_MS = 14_000;

export interface QuietCounts {
  rounds: Round[];
  polls: PollSeen[];
  d1RowsWritten: number;
  modelCalls: number;
  status?: RelayStatus;
}

/** Ticks of one relay whose agents all work. The first, which enrols them, is left out. */
export async function countQuiet(agents: number, ticks: number, pollInterval: number): Promise<QuietCounts> {
  const relay = new SimulatedHost('quiet', agents);
  return watch({ relays: [relay], settings: { pollInterval } }, async (tracker, traffic) => {
    // A round ends when the next begins.
    await untilPolled([relay], ticks + 2);
    const readings = await tracker.readings();
    const rounds = readings.rounds[relay.id]?.slice(1, ticks + 1) ?? [];
    const d1 = readings.d1.filter(({ at }) => at >= (rounds[0]?.at ?? 0));
    return {
      rounds,
      polls: relay.polls.slice(1, ticks + 1),
      d1RowsWritten: sum(d1.map(({ rowsWritten }) => rowsWritten)),
      modelCalls: sum([...traffic.modelCalls.values()]),
      status: (await tracker.status())[0],
    };
  });
}
