import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { replaceFile } from './files.ts';

/** Where hooks post to. */
export interface Target {
  /** The tracker's address, without a last slash. */
  url: string;
  relay: string;
  cli: string;
  agent?: string;
  allowAnswers?: boolean;
}

const SCRIPT = 'post-hook.sh';
const WAIT_SCRIPT = 'wait-hook.sh';

/** Outside the package, which an upgrade moves and `npx` throws away. */
export function hookFolder(): string {
  return resolve(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'progress-tracker');
}

/** Where hosts listen for hooks. The script looks there too. */
export function socketFolder(hooks: string): string {
  return join(hooks, 'hosts');
}

/** Names a relay's files beside the script. */
function keyOf({ url, relay }: Target): string {
  return createHash('sha256').update(`${url} ${relay}`).digest('hex').slice(0, 12);
}

function quote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

export function relayUrl({ url, relay }: Target): string {
  return `${url}/api/relays/${encodeURIComponent(relay)}`;
}

export function hookUrl(target: Target): string {
  const query = target.agent ? `?${new URLSearchParams({ agent: target.agent }).toString()}` : '';
  return `${relayUrl(target)}/hooks/${target.cli}${query}`;
}

/** `|| true`, since a shell that cannot find the script may exit 2, which a CLI takes as "block this". */
export function hookCommand(target: Target): string {
  return `sh ${quote(join(hookFolder(), SCRIPT))} ${quote(hookUrl(target))} ${keyOf(target)} 2>/dev/null || true`;
}

/** What a plugin gives to `sh`. */
export function hookArguments(target: Target): string[] {
  return [join(hookFolder(), SCRIPT), hookUrl(target), keyOf(target)];
}

/** For a hook that waits. One that waits for a reminder says it on stderr and exits 2, so it must not be silenced. */
export function waitingCommand(target: Target, waitsFor: 'dialog' | 'reminder', statusFile: string): string {
  const script = quote(join(hookFolder(), SCRIPT));
  const mode = waitsFor === 'dialog' && target.allowAnswers ? 'answer' : waitsFor;
  const command = `sh ${script} ${quote(hookUrl(target))} ${keyOf(target)} ${mode} ${statusFile}`;
  return waitsFor === 'reminder' ? `[ ! -r ${script} ] || ${command}` : `${command} 2>/dev/null || true`;
}

export function isOurCommand(command: unknown): boolean {
  return typeof command === 'string' && command.includes(`progress-tracker/${SCRIPT}`);
}

export function writeScript(folder = hookFolder()): string {
  const path = join(folder, SCRIPT);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const name of [WAIT_SCRIPT, SCRIPT]) {
    replaceFile(join(folder, name), readFileSync(join(import.meta.dirname, name), 'utf8'), 0o700);
  }
  return path;
}

export function tokenPath(target: Target): string {
  return join(hookFolder(), `${keyOf(target)}.token`);
}

/** Also ends any pause that the old token's refusal began. */
export function writeToken(target: Target, token: string): void {
  replaceFile(tokenPath(target), `${token}\n`, 0o600);
  rmSync(join(hookFolder(), `${keyOf(target)}.failed`), { force: true });
}
