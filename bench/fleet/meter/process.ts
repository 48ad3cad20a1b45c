import { readdirSync, readFileSync } from 'node:fs';

const MS_PER_CLOCK_TICK = 10;

export interface Cost {
  cpuMs: number;
  bytesWritten: number;
}

/** What one process has used so far, with those of its children that have ended. Linux only. */
function ownCostOf(pid: number): Cost {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const ticks = stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .slice(11, 15);
  return {
    cpuMs: ticks.reduce((total, each) => total + Number(each) * MS_PER_CLOCK_TICK, 0),
    bytesWritten: Number(/^write_bytes: (\d+)/m.exec(readFileSync(`/proc/${pid}/io`, 'utf8'))?.[1]),
  };
}

/** The same with all that is running below it, such as workerd. */
export function costOf(pid: number): Cost {
  const children = readdirSync(`/proc/${pid}/task`).flatMap((thread) =>
    readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8').split(' ').filter(Boolean),
  );
  const cost = ownCostOf(pid);
  for (const child of children) {
    try {
      const { cpuMs, bytesWritten } = costOf(Number(child));
      cost.cpuMs += cpuMs;
      cost.bytesWritten += bytesWritten;
    } catch {
      // It has just ended, having run for a few milliseconds.
    }
  }
  return cost;
}
