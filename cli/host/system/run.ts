import { execFile } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { resolve as resolvePath } from 'node:path';
import { SECRET_VARIABLES } from '../secrets.ts';
import { statFile } from './files.ts';

const TIMEOUT_MS = 10_000;
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

/** A pane or a hook that one of these programs starts must not inherit them. */
const UNSET_SECRETS = Object.fromEntries(SECRET_VARIABLES.map((name) => [name, undefined]));

interface RunOptions {
  env?: NodeJS.ProcessEnv;
  input?: string;
  cwd?: string;
  timeoutMs?: number;
  /** What it prints says why it failed, so that is given whatever its exit code. */
  reportsOnStdout?: boolean;
}

/** Runs a program with no shell and gives its output. It rejects with what the program complained of. */
export function run(program: string, args: string[], how: RunOptions = {}): Promise<string> {
  const { env = process.env, input, cwd, timeoutMs = TIMEOUT_MS, reportsOnStdout } = how;
  return new Promise((resolve, reject) => {
    const options = { env: { ...env, ...UNSET_SECRETS }, cwd, timeout: timeoutMs, maxBuffer: MAX_OUTPUT_BYTES };
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      if (!error || (reportsOnStdout && stdout && !error.killed)) return resolve(stdout);
      const cause = error.code === 'ENOENT' ? 'is not installed' : error.killed ? 'did not answer' : 'failed';
      reject(new Error(`${program} ${cause}${stderr.trim() && `: ${stderr.trim()}`}`));
    });
    // A program that quits without reading its input has already been reported above.
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** The file that a shell with this PATH would run. */
export function findProgram(program: string, path: string, cwd = '.'): string | undefined {
  const folders = program.includes('/') ? [''] : path.split(':');
  return folders.map((folder) => resolvePath(cwd, folder, program)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statFile(path) !== undefined;
  } catch {
    return false;
  }
}
