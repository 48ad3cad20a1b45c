import { existsSync, readFileSync, statSync } from 'node:fs';
import { workingFolder } from './processes.ts';
import { run } from './run.ts';

const HAS_PROC = existsSync('/proc/self/stat');

export type Environment = Record<string, string | undefined>;

/** The environment that a process of this user's was started with. Undefined for anyone else's, even to root. */
export async function environmentOf(pid: number): Promise<Environment | undefined> {
  try {
    if (!HAS_PROC) return await environmentFromPs(pid);
    if (statSync(`/proc/${pid}`).uid !== process.getuid?.()) return undefined;
    return variablesIn(readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0'));
  } catch {
    return undefined;
  }
}

/** `ps` prints the variables after the command, with only spaces between, so a value ends where the next name begins. */
export async function environmentFromPs(pid: number): Promise<Environment | undefined> {
  const line = await run('ps', ['eww', '-o', 'uid=', '-o', 'args=', '-p', String(pid)]);
  if (Number.parseInt(line, 10) !== process.getuid?.()) return undefined;
  return variablesIn(line.trim().split(/ (?=[A-Za-z_]\w*=)/));
}

export async function folderOf(pid: number): Promise<string | undefined> {
  if (HAS_PROC) return workingFolder(pid);
  const fields = await run('lsof', ['-a', '-d', 'cwd', '-Fn', '-p', String(pid)]).catch(() => '');
  return /^n(.+)$/m.exec(fields)?.[1];
}

function variablesIn(entries: string[]): Environment {
  return Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s, 2)));
}
