import { availableParallelism, cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { MINUTE } from '../../src/domain/duration.ts';
import { errorMessage } from '../../src/domain/text.ts';
import { formatRows, type Row } from './report.ts';
import { answers } from './scenarios/answers.ts';
import { bill } from './scenarios/bill.ts';
import { direct } from './scenarios/direct.ts';
import { fleet } from './scenarios/fleet.ts';
import { history } from './scenarios/history.ts';
import { hooks } from './scenarios/hooks.ts';
import { host } from './scenarios/host.ts';
import { latency } from './scenarios/latency.ts';
import { size } from './scenarios/size.ts';
import { up } from './scenarios/up.ts';

const SCENARIOS = new Map<string, (durationMs: number) => Promise<Row[]>>(
  Object.entries({ fleet, latency, direct, size, history, host, up, hooks, answers, bill }),
);
/** Any less, and the first stalls would not have fallen due. */
const MIN_MINUTES = 2;

const USAGE = `Usage: npm run bench -- [--minutes N] [SCENARIO...]

Watches simulated agents with the real Worker, and prints what it cost. Exits with 1 if a target is missed.

  fleet      100 relays of 50 agents, for --minutes (4 by default, at least ${MIN_MINUTES})
  latency    threshold to action, and model calls, on 10 relays
  direct     the request budget, on a relay of 120 agents with no host
  size       a relay of 500 agents against one of 50
  history    pages, analytics and the report, over 200,000 incidents
  host       the host's CPU and disk beside 50 tmux panes, and a transcript backlog
  up         the CPU of "up" beside ten agents at rest
  hooks      the rows and requests of hooks, direct and through a host
  answers    dialog to "pending", and answer to agent, by the same two ways
  bill       Cloudflare's monthly bill, from measured counts`;

function readArguments(): { names: string[]; minutes: number; help?: boolean } {
  const { values, positionals } = parseArgs({
    options: { minutes: { type: 'string', default: '4' }, help: { type: 'boolean' } },
    allowPositionals: true,
  });
  const unknown = positionals.find((name) => !SCENARIOS.has(name));
  if (unknown) throw new Error(`There is no scenario "${unknown}".`);
  const minutes = Number(values.minutes);
  if (!(minutes >= MIN_MINUTES)) throw new Error(`--minutes takes a number, at least ${MIN_MINUTES}.`);
  return { names: positionals, minutes, help: values.help };
}

async function run(names: string[], minutes: number): Promise<number> {
  console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}`);
  const rows: Row[] = [];
  for (const [name, scenario] of SCENARIOS) {
    if (names.length > 0 && !names.includes(name)) continue;
    console.log(`Running ${name}, from a load average of ${loadavg()[0]?.toFixed(2)}`);
    rows.push(...(await scenario(minutes * MINUTE)));
  }
  console.log(`\n${formatRows(rows)}`);
  return rows.some(({ target }) => target?.met === false) ? 1 : 0;
}

async function main(): Promise<number> {
  let options: ReturnType<typeof readArguments>;
  try {
    options = readArguments();
  } catch (error) {
    console.error(`${errorMessage(error)}\n\n${USAGE}`);
    return 2;
  }
  if (!options.help) return run(options.names, options.minutes);
  console.log(USAGE);
  return 0;
}

process.exitCode = await main();
