import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { cliHomesOf } from '../../../cli/cli-homes.ts';
import { hookUrl, writeScript } from '../../../cli/hooks/script.ts';
import { connectUrl, dial } from '../../../cli/host/dial.ts';
import { startHost } from '../../../cli/host/host.ts';
import { type MeteredTracker, startMeteredTracker } from '../meter/runtime.ts';

export type Way = 'direct' | 'through a host';

export interface Hooked {
  tracker: MeteredTracker;
  /** Runs the real hook script, and gives what it printed. With `wait`, as for a dialog that is on screen. */
  fire(agent: string, payload: object, wait?: 'answer'): Promise<string>;
}

const [PUSH_TOKEN, HOST_KEY] = ['bench-push-token-0123456789', 'bench-host-key-0123456789'];

/** Runs `measure` on a relay whose agents are known only by their hooks. The host is the real one, with no terminals. */
export async function withHooks<Result>(way: Way, measure: (hooked: Hooked) => Promise<Result>): Promise<Result> {
  const home = mkdtempSync(join(tmpdir(), 'bench-hooks-'));
  const script = writeScript(join(home, 'hooks'));
  const statusFile = join(home, `${process.pid}.json`);
  writeFileSync(statusFile, '{"status":"waiting"}');
  const relay = { id: 'main', pushToken: PUSH_TOKEN, ...(way === 'direct' ? { type: 'push' } : { apiKey: HOST_KEY }) };
  const tracker = await startMeteredTracker({ relayServers: [relay] });
  const stopping = new AbortController();
  const say = (): void => {};
  const settings = {
    folder: home,
    stateDir: join(home, 'host'),
    hookFolder: join(home, 'hooks'),
    cliHomes: cliHomesOf(home, {}),
  };
  const host =
    way === 'direct'
      ? undefined
      : startHost({ ...settings, agents: {}, readOnly: false, recoverStaleLocks: false, say });
  const link = { url: connectUrl(tracker.url, 'main'), headers: {}, signal: stopping.signal, say };
  const dialling = host && dial(host.api, { ...link, tokens: [['HOST_TOKEN', HOST_KEY]] });

  async function fire(agent: string, payload: object, wait?: 'answer'): Promise<string> {
    const url = hookUrl({ url: tracker.url, relay: 'main', cli: 'claude', agent });
    const env = { PATH: process.env.PATH, TRACKER_PUSH_TOKEN: PUSH_TOKEN };
    const running = promisify(execFile)('sh', [script, url, 'bench', ...(wait ? [wait, statusFile] : [])], { env });
    running.child.stdin?.end(JSON.stringify({ session_id: agent, ...payload }));
    return (await running).stdout;
  }

  try {
    await tracker.runCron();
    while (host && !host.fleet.line.order) await sleep(100);
    return await measure({ tracker, fire });
  } finally {
    stopping.abort();
    await dialling;
    await host?.stop();
    await tracker.stop();
    rmSync(home, { recursive: true, force: true });
  }
}
