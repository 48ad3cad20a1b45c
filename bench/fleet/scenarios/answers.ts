import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../../../src/domain/duration.ts';
import type { Pending } from '../../../src/domain/pending.ts';
import { median, most, percentile, type Row } from '../report.ts';
import { type Hooked, type Way, withHooks } from '../simulation/hooked.ts';

const AGENTS = 4;
const DIALOGS_EACH = 25;
const LIMIT_MS = 2 * SECOND;
const PATIENCE_MS = 30 * SECOND;
const LOOK_MS = 40;

async function pendingOf({ tracker }: Hooked, agent: string): Promise<Pending> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(LOOK_MS)) {
    const [status] = await tracker.status();
    const pending = status?.agents.find(({ name }) => name === agent)?.pending;
    if (pending) return pending;
  }
  throw new Error(`The dialog of ${agent} never showed.`);
}

/** From the start of the hook script to `pending`, and from the answer's request to the script's exit. */
async function oneDialog(
  hooked: Hooked,
  agent: string,
  command: string,
): Promise<[shownMs: number, answeredMs: number]> {
  const askedAt = Date.now();
  const payload = { hook_event_name: 'PermissionRequest', tool_name: 'Bash', tool_input: { command } };
  const ended = hooked.fire(agent, payload, 'answer').then((reply) => ({ reply, at: Date.now() }));
  const { id } = await pendingOf(hooked, agent);
  const shownAt = Date.now();
  await hooked.tracker.post(`/api/relays/main/agents/${agent}/answer`, { pending: id, choice: 'allow' });
  const { reply, at } = await ended;
  if (!reply.includes('"allow"')) throw new Error(`The hook of ${agent} printed ${reply}`);
  return [shownAt - askedAt, at - shownAt];
}

function rowOf(measure: string, times: number[]): Row {
  const p99 = percentile(times, 99);
  return {
    measure: `${measure}, ${times.length} dialogs`,
    measured: `p99 ${p99} ms, median ${median(times)} ms, worst ${most(times)} ms`,
    target: { text: `p99 under ${LIMIT_MS / SECOND} s`, met: p99 < LIMIT_MS },
  };
}

function measure(way: Way): Promise<Row[]> {
  return withHooks(way, async (hooked) => {
    const times: [number, number][] = [];
    const agents = Array.from({ length: AGENTS }, async (_, index) => {
      for (let count = 0; count < DIALOGS_EACH; count++) {
        // Uneven gaps, so that dialogs fall at every point of a tick.
        await sleep(((index + 1) * 211 + count * 137) % SECOND);
        times.push(await oneDialog(hooked, `agent-${index}`, `make target-${count}`));
      }
    });
    await Promise.all(agents);
    return [
      rowOf(
        `Dialog to pending, ${way}`,
        times.map(([shownMs]) => shownMs),
      ),
      rowOf(
        `Answer to agent, ${way}`,
        times.map(([, answeredMs]) => answeredMs),
      ),
    ];
  });
}

export async function answers(): Promise<Row[]> {
  return [...(await measure('direct')), ...(await measure('through a host'))];
}
