import { type ChildProcess, spawn } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { basename } from 'node:path';

let isWatching = false;

/** Kills `child` when this process ends, however it ends: a shell waits on a pipe from here, and the pipe closes. */
export function tieToThisProcess(child: ChildProcess): void {
  // Windows ends children with their parent anyway.
  if (process.platform === 'win32') return;
  const reaper = spawn('/bin/sh', ['-c', 'read -r _; kill -9 "$0"', String(child.pid)], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  child.once('exit', () => reaper.kill('SIGKILL'));
}

/**
 * After `kill -9` on this process, workerd would live on and keep typing into agents. Miniflare does not give
 * out the process it starts, so it is picked up as it is spawned.
 */
export function endWorkerdWithThisProcess(): void {
  if (isWatching) return;
  isWatching = true;
  subscribe('child_process', (message) => {
    const child = (message as { process: ChildProcess }).process;
    child.once('spawn', () => {
      if (basename(child.spawnfile) === 'workerd') tieToThisProcess(child);
    });
  });
}
