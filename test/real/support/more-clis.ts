import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFailed, onTestFinished } from 'vitest';
import { until } from '../../support/wait.ts';
import { startWatcher } from '../../support/watcher.ts';
import { setDesk } from './desk.ts';
import type { Conversation, Move } from './model.ts';

export const STARTS = {
  opencode: { line: 'opencode', headless: 'opencode run', ready: /Ask anything/, quit: '/exit', escapes: 2 },
  copilot: {
    line: 'copilot --allow-all-tools',
    headless: 'copilot --allow-all-tools -p',
    ready: /\? help/,
    quit: '/exit',
    escapes: 2,
  },
  pi: { line: 'pi --thinking off', headless: 'pi -p', ready: /\(auto\)/, quit: '/quit', escapes: 1 },
};

interface Setup {
  /** Without it, the tracker has only the hooks. */
  hostFlags?: string[];
  /** Without it, none are installed. */
  hookFlags?: string[];
  settings?: object;
  line?: string;
  ready?: RegExp;
}

/** One CLI in tmux as `agent`, and the real Worker watching it. */
export async function watchCli(cli: keyof typeof STARTS, script: (conversation: Conversation) => Move, setup: Setup) {
  const { hostFlags, hookFlags, settings = {}, line = STARTS[cli].line, ready = STARTS[cli].ready } = setup;
  const desk = await setDesk([cli], script);
  const host = hostFlags && (await desk.startHost(hostFlags));
  const watcher = host ? await desk.watch(host, settings) : await startWatcher({ type: 'push' }, settings);
  const { tracker } = watcher;
  if (!host) {
    onTestFinished(() => watcher.stop());
    await desk.sandbox.admit(tracker.url);
  }
  if (hookFlags) {
    const args = ['hooks', cli, '--install', '--url', tracker.url, ...(host ? [] : ['--agent', 'agent']), ...hookFlags];
    expect(await desk.program(args, { TRACKER_TOKEN: tracker.token }).finished).toMatchObject({ code: 0 });
  }
  await desk.open('agent', line, { ready });
  await watcher.ticks(2);
  const readyAt = Date.now();
  const agents = async () => (await (await tracker.api('/api/status')).json()).relays[0].agents;
  let seen = '';
  onTestFailed(() => console.error(seen));
  onTestFinished(async () => {
    seen = JSON.stringify([await agents(), await watcher.actions('agent')]);
  });
  return {
    desk,
    watcher,
    agents,
    /** On a busy machine a CLI takes longer to draw its first screen than the short thresholds allow. */
    actions: async () => (await watcher.actions('agent')).filter(({ at }) => at >= readyAt),
    agent: (wanted: (agent) => unknown, what: string) =>
      until(async () => (await agents()).find(wanted), what, 180_000),
    post: (route: string, body = {}) =>
      tracker.api(`/api/relays/main/agents/agent/${route}`, { method: 'POST', body: JSON.stringify(body) }),
    has: (file: string) => existsSync(join(desk.project, file)),
  };
}
