import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** In the agents' home, where the demo says how their hooks reach the tracker. */
export const HOOK_FILE = 'demo-hook.json';

export interface HookAddress {
  url: string;
  token: string;
}

export interface Verdict {
  behavior: 'allow' | 'deny';
  message?: string;
}

/** Asks as Claude Code's hook does when installed with --allow-answers. `closed` says that the terminal has answered. */
export function askByHook(command: string): { verdict: Promise<Verdict>; closed(): void } {
  const path = join(homedir(), HOOK_FILE);
  const id = randomUUID();
  const payload = { hook_event_name: 'PermissionRequest', tool_name: 'Bash', tool_input: { command } };
  const post = async (wait: string): Promise<Verdict | undefined> => {
    if (!existsSync(path)) return undefined;
    const { url, token } = JSON.parse(readFileSync(path, 'utf8')) as HookAddress;
    const headers = { Authorization: `Bearer ${token}`, 'X-Hook-Id': id, 'X-Hook-Wait': wait };
    const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(payload) });
    return ((await response.json()) as { hookSpecificOutput?: { decision: Verdict } }).hookSpecificOutput?.decision;
  };
  // Without an answer from the tracker, the dialog is the terminal's.
  const verdict = new Promise<Verdict>(
    (resolve) =>
      void post('answer').then(
        (given) => given && resolve(given),
        () => {},
      ),
  );
  return { verdict, closed: () => void post('closed').catch(() => {}) };
}
