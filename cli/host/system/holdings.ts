import { existsSync, readFileSync } from 'node:fs';
import { openFiles } from './processes.ts';
import { run } from './run.ts';

const LISTENING = '0A';

export interface Holdings {
  files: string[];
  /** The TCP ports that it listens on. */
  ports: number[];
  /** Those that anything listens on. */
  allPorts: number[];
}

/** What a process has open. */
export async function holdingsOf(pid: number): Promise<Holdings> {
  if (!existsSync('/proc/self/stat')) return holdingsFromLsof(pid);
  const files = openFiles(pid);
  const sockets = readFileSync(`/proc/${pid}/net/tcp`, 'utf8')
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => fields[3] === LISTENING)
    .map((fields) => ({ port: Number.parseInt(fields[1]?.split(':')[1] ?? '', 16), file: `socket:[${fields[9]}]` }));
  const ports = sockets.filter(({ file }) => files.includes(file)).map(({ port }) => port);
  return { files, ports, allPorts: sockets.map(({ port }) => port) };
}

async function holdingsFromLsof(pid: number): Promise<Holdings> {
  // It fails when it finds nothing.
  const names = async (...args: string[]): Promise<string[]> =>
    (await run('lsof', ['-nP', '-Fn', ...args]).catch(() => '')).match(/(?<=^n).+/gm) ?? [];
  const portsIn = (addresses: string[]): number[] =>
    addresses.flatMap((each) => /^[^>/]*:(\d+)$/.exec(each)?.[1] ?? []).map(Number);
  const files = await names('-p', String(pid));
  return { files, ports: portsIn(files), allPorts: portsIn(await names('-iTCP', '-sTCP:LISTEN')) };
}
