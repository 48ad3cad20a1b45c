import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE, SECOND } from '../../../src/domain/duration.ts';
import type { RelayStatus } from '../../../src/domain/views.ts';
import { openMachine } from '../../../test/support/machine.ts';
import { hasSandbox } from '../../../test/support/sandbox.ts';
import { costOf } from '../meter/process.ts';
import type { Row } from '../report.ts';
import { SimulatedPane } from '../simulation/pane.ts';

const AGENTS = 10;
/** About as many as a desktop has, since `up` looks through them all. */
const OTHER_PROCESSES = 400;
const SETTLE_MS = 30 * SECOND;

/** The whole of `up` with no options: the host, workerd, and every program that they run. */
export async function up(): Promise<Row[]> {
  const measure = `"up" beside ${AGENTS} agents at rest and ${OTHER_PROCESSES} other processes`;
  if (!hasSandbox) return [{ measure, measured: 'not run: it needs Linux namespaces' }];
  const machine = await openMachine();
  try {
    machine.start(['sh', '-c', `for _ in $(seq ${OTHER_PROCESSES}); do sleep 86400 & done; wait`]);
    for (const pane of SimulatedPane.open(machine, AGENTS)) pane.finish();
    const program = machine.cli(['up']);
    await program.printed(/Dashboard/);
    await sleep(SETTLE_MS);
    const [before, startedAt] = [costOf(program.pid()), Date.now()];
    await sleep(MINUTE);
    const percent = (100 * (costOf(program.pid()).cpuMs - before.cpuMs)) / (Date.now() - startedAt);
    const { relays }: { relays: RelayStatus[] } = JSON.parse((await machine.cli(['status', '--json']).finished).stdout);
    const done = relays.flatMap(({ agents }) => agents).filter(({ condition }) => condition === 'done').length;
    const target = { text: 'under 3%, and all', met: percent < 3 && done === AGENTS };
    return [{ measure, measured: `${percent.toFixed(1)}% of a core; ${done} seen as done`, target }];
  } finally {
    await machine.close();
  }
}
