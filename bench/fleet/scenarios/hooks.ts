import { setTimeout as sleep } from 'node:timers/promises';
import { DAY, HOUR, SECOND } from '../../../src/domain/duration.ts';
import { shareOfFree, type Usage } from '../prices.ts';
import { type Row, sum, whole } from '../report.ts';
import { type Hooked, type Way, withHooks } from '../simulation/hooked.ts';
import { Work } from '../simulation/work.ts';
import { POLL_MS } from './stalls.ts';

const AGENTS = 10;
const CALL_MS = 10 * SECOND;
/** The second tick comes early, to take the relay's place in the interval. */
const SETTLING_TICKS = 2;
const TICKS = 3;
/** The first release inserted and deleted a row for each of a call's two hooks, beside a tick's three. */
const RELEASED_ROWS = (4 * AGENTS * DAY) / CALL_MS + (3 * DAY) / POLL_MS;

async function work({ fire }: Hooked, index: number, until: AbortSignal): Promise<void> {
  const steps = new Work(index);
  const startedAt = Date.now() + (index * CALL_MS) / AGENTS;
  for (let count = 0; !until.aborted; count++) {
    await sleep(startedAt + count * CALL_MS - Date.now());
    const { action, output } = steps.next();
    const call = { tool_name: 'Bash', tool_input: { command: action }, tool_use_id: `call-${index}-${count}` };
    await fire(`agent-${index}`, { hook_event_name: 'PreToolUse', ...call });
    await fire(`agent-${index}`, {
      hook_event_name: 'PostToolBatch',
      tool_calls: [{ ...call, tool_response: output.join('\n') }],
    });
  }
}

/** A day's usage, from whole ticks in which every agent works. Cron's minute is counted as one request of each kind. */
function measureDay(way: Way): Promise<Usage> {
  return withHooks(way, async (hooked) => {
    const { tracker } = hooked;
    const done = new AbortController();
    const working = Array.from({ length: AGENTS }, (_, index) => work(hooked, index, done.signal));
    await sleep((SETTLING_TICKS + TICKS) * POLL_MS);
    done.abort();
    await Promise.all(working);
    const { rounds, wakes, d1 } = await tracker.readings();
    const [status] = await tracker.status();
    const atWork = status?.agents.filter(({ lastProgressAt }) => lastProgressAt !== undefined).length;
    if (atWork !== AGENTS) throw new Error(`The tracker saw ${atWork} of ${AGENTS} agents work, ${way}.`);

    const all = rounds.main ?? [];
    const [from = 0, to = 0] = [all.at(-1 - TICKS)?.at, all.at(-1)?.at];
    const daily = <Item extends { at: number }>(items: Item[], count: (item: Item) => number): number =>
      (sum(items.filter(({ at }) => at >= from && at < to).map(count)) * DAY) / (to - from);
    const requests = daily(wakes, () => 1) + 24 * 60;
    return {
      workerRequests: requests,
      objectRequests: requests + daily(all, () => 1),
      objectSeconds: (daily(all, ({ activeMs }) => activeMs) + daily(wakes, ({ ms }) => ms)) / SECOND,
      objectRowsWritten: daily(all, ({ rowsWritten }) => rowsWritten),
      objectRowsRead: daily(all, ({ rowsRead }) => rowsRead),
      d1RowsWritten: daily(d1, ({ rowsWritten }) => rowsWritten),
      d1RowsRead: daily(d1, ({ rowsRead }) => rowsRead),
    };
  });
}

export async function hooks(): Promise<Row[]> {
  const [direct, hosted] = await Promise.all([measureDay('direct'), measureDay('through a host')]);
  const describe = (usage: Usage): string => {
    const share = shareOfFree(usage);
    const lasts = share <= 1 ? `${whole(100 * share)}% of Free` : `Free lasts ${(DAY / share / HOUR).toFixed(1)} h`;
    return `${whole(usage.objectRowsWritten)} rows, ${whole(usage.objectRequests)} requests: ${lasts}`;
  };
  const measure = `A day of ${AGENTS} agents' hooks, a call every ${CALL_MS / SECOND} s`;
  return [
    {
      measure: `${measure}, direct`,
      measured: describe(direct),
      target: { text: `at most ${whole(RELEASED_ROWS / 2)} rows`, met: direct.objectRowsWritten <= RELEASED_ROWS / 2 },
    },
    {
      measure: `${measure}, through a host`,
      measured: describe(hosted),
      target: { text: 'within Free', met: shareOfFree(hosted) <= 1 },
    },
  ];
}
