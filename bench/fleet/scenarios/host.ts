import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { DAY, SECOND } from '../../../src/domain/duration.ts';
import type { Observation } from '../../../src/domain/observation.ts';
import { type Machine, openMachine } from '../../../test/support/machine.ts';
import { hasSandbox } from '../../../test/support/sandbox.ts';
import { costOf } from '../meter/process.ts';
import { most, type Row, seconds, whole } from '../report.ts';
import { SimulatedPane } from '../simulation/pane.ts';

const PANES = 50;
const FRAME_MS = 250;
const STEP_MS = 10 * SECOND;
const POLL_MS = 30 * SECOND;
const POLLS = 4;
const BACKLOG_BYTES = 200e6;
const HEADERS = { authorization: 'Bearer the-token-of-the-benchmark' };

interface RunningHost {
  pid: number;
  url: string;
  poll(): Promise<Observation[]>;
}

/** The real host program beside real tmux, polled as the tracker polls it. */
export async function host(): Promise<Row[]> {
  if (!hasSandbox) return [{ measure: 'The host beside tmux', measured: 'not run: it needs Linux namespaces' }];
  const machine = await openMachine();
  try {
    const panes = SimulatedPane.open(machine, PANES);
    const running = await startHost(machine);
    return [...(await atWork(running, panes)), await backlog(running, panes[0] as SimulatedPane)];
  } finally {
    await machine.close();
  }
}

async function startHost(machine: Machine): Promise<RunningHost> {
  const env = { HOST_TOKEN: HEADERS.authorization.slice('Bearer '.length) };
  const program = machine.start([...machine.program, 'host', '--port', '0'], machine.home, env, { online: true });
  const [url] = await program.printed(/http:\/\/127\.0\.0\.1:\d+/);
  let cursor: unknown;
  async function poll(): Promise<Observation[]> {
    const response = await fetch(`${url}/api/monitoring/poll`, {
      method: 'POST',
      headers: HEADERS,
      body: JSON.stringify({ cursor }),
    });
    const reply = await response.json<{ agents: Observation[]; cursor: unknown }>();
    cursor = reply.cursor;
    return reply.agents;
  }
  // Until it has taken in what was there before it started.
  while ((await poll()).filter((agent) => !agent.unread && !agent.events).length < PANES) await sleep(SECOND);
  return { pid: program.pid(), url, poll };
}

async function atWork({ pid, poll }: RunningHost, panes: SimulatedPane[]): Promise<Row[]> {
  let [frame, steps, results] = [0, 0, 0];
  const drawing = setInterval(() => {
    frame++;
    for (const [index, pane] of panes.entries()) {
      const isDue = (frame + index) % (STEP_MS / FRAME_MS) === 0;
      steps += Number(isDue);
      if (isDue) pane.step();
      else pane.spin();
    }
  }, FRAME_MS);
  const [before, startedAt] = [costOf(pid), Date.now()];
  for (let round = 1; round <= POLLS; round++) {
    await sleep(POLL_MS);
    if (round === POLLS) clearInterval(drawing);
    results += resultsIn(await poll());
  }
  const [after, elapsed] = [costOf(pid), Date.now() - startedAt];
  // On a busy machine a poll runs out of time, and leaves some agents to the next.
  for (let more = 0; more < POLLS && results < steps; more++) results += resultsIn(await poll());
  const percent = (100 * (after.cpuMs - before.cpuMs)) / elapsed;
  const gigabytes = ((after.bytesWritten - before.bytesWritten) * DAY) / elapsed / 1e9;
  return [
    {
      measure: `The host beside ${PANES} working panes, with the tmux and git that it runs`,
      measured: `${percent.toFixed(1)}% of a core; ${whole(results)} of ${whole(steps)} steps reported`,
      target: { text: 'at most 10%, and all', met: percent <= 10 && results === steps },
    },
    {
      measure: 'What it writes in a day',
      measured: `${gigabytes.toFixed(2)} GB`,
      target: { text: 'under 1 GB', met: gigabytes > 0 && gigabytes < 1 },
    },
  ];
}

function resultsIn(agents: Observation[]): number {
  return agents.flatMap(({ events = [] }) => events).filter(({ kind }) => kind === 'result').length;
}

async function backlog({ pid, url, poll }: RunningHost, pane: SimulatedPane): Promise<Row> {
  for (let bytes = 0; bytes < BACKLOG_BYTES; ) {
    const lines = Array.from({ length: 1000 }, () => pane.nextStep().lines).join('');
    appendFileSync(pane.transcript, lines);
    bytes += lines.length;
  }
  pane.finish();
  const before = costOf(pid);
  let isRead = false;
  const waits: number[] = [];
  const asking = (async (): Promise<void> => {
    while (!isRead) {
      const askedAt = Date.now();
      await (await fetch(`${url}/health`)).text();
      waits.push(Date.now() - askedAt);
      await sleep(50);
    }
  })();
  while (!(await poll()).some(({ events }) => events?.some(({ kind }) => kind === 'turn_end'))) await sleep(5 * SECOND);
  isRead = true;
  await asking;
  return {
    measure: 'Its slowest answer while it reads a 200 MB transcript backlog',
    measured: `${seconds(most(waits))}, during ${seconds(costOf(pid).cpuMs - before.cpuMs)} of CPU`,
    target: { text: 'under 1 s', met: most(waits) < SECOND },
  };
}
