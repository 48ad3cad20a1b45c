import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { until } from './wait.ts';

/** An empty folder that lasts as long as the current test. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'tracker-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** Starts a program with only `PATH`, a `HOME` in its folder and `env`. It is stopped when the current test ends. */
export function startProgram([command, ...args]: string[], cwd: string, env: NodeJS.ProcessEnv = {}) {
  const child = spawn(command, args, { cwd, env: { PATH: process.env.PATH, HOME: cwd, ...env } });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  const finished = new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) => {
    child.on('close', (code) => resolve({ code, ...output }));
  });
  const stop = (signal: NodeJS.Signals = 'SIGINT') => {
    child.kill(signal);
    return finished;
  };
  onTestFinished(async () => void (await stop()));

  async function printed(pattern: RegExp, timeoutMs?: number) {
    const found = () => pattern.exec(output.stdout + output.stderr);
    await until(() => found() || child.exitCode !== null, String(pattern), timeoutMs).catch(() => {});
    const match = found();
    if (!match) throw new Error(`${pattern} was not printed:\n${output.stdout}${output.stderr}`);
    return match;
  }
  return { finished, stop, printed };
}

export function isListening(url: string) {
  return fetch(url).then(
    () => true,
    () => false,
  );
}
