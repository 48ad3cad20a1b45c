import { closeSync, constants, openSync, readSync } from 'node:fs';
import { run } from './run.ts';

/** A program that leaves its terminal in line mode may not be reading, and then the shell gets what was typed. */
export async function readsKeys(tty: string): Promise<boolean> {
  const settings = await run('stty', [process.platform === 'linux' ? '-F' : '-f', tty, '-a']).catch(() => '');
  return settings.includes('-icanon');
}

/** Takes back what has been typed on a terminal and not yet read. Says whether there was any. */
export function discardInput(tty: string): boolean {
  const descriptor = openSync(tty, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY);
  let found = false;
  try {
    while (readSync(descriptor, Buffer.alloc(4096)) > 0) found = true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
  } finally {
    closeSync(descriptor);
  }
  return found;
}
