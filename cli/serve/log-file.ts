import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { errorMessage } from '../../src/domain/text.ts';
import { UsageError } from '../usage.ts';

const MAX_LOG_BYTES = 20 * 1024 * 1024;

/**
 * Returns a function that appends a line. A full file moves to `<path>.1`. The file is opened for each line, so
 * another tool may rotate it too.
 */
export function openLogFile(path: string, maxBytes = MAX_LOG_BYTES): (line: string) => void {
  const append = (text: string): void => {
    mkdirSync(dirname(path), { recursive: true });
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isFile() && stats.size >= maxBytes) renameSync(path, `${path}.1`);
    appendFileSync(path, text, { mode: 0o600 });
  };
  try {
    append('');
  } catch (error) {
    throw new UsageError(`Cannot write the log ${path}: ${errorMessage(error)}`);
  }

  let isFailing = false;
  return (line) => {
    try {
      append(`${line}\n`);
      isFailing = false;
    } catch (error) {
      // Watching the agents matters more than the log, so this is said once and the tracker goes on.
      if (!isFailing) console.error(`Cannot write the log ${path}: ${errorMessage(error)}`);
      isFailing = true;
    }
  };
}
