import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it, onTestFinished } from 'vitest';
import { PACKAGE_ROOT } from '../../cli/package.ts';
import { freePort } from '../../cli/serve/port.ts';
import { until } from '../support/wait.ts';
import { shareWithAgent } from './support/clis.ts';
import type { Conversation, Move } from './support/model.ts';
import { AGENT, freshWork, fromTracker, setScene } from './support/scene.ts';

const PROGRAM = join(PACKAGE_ROOT, 'bin/progress-tracker.js');
const HOST_TOKEN = 'host-token-0123456789abcdef0123456789';

/** With nothing said between them, Claude Code folds the calls into one line of its screen. */
const silentLoop = (conversation: Conversation): Move =>
  fromTracker(conversation).length > 0 ? freshWork(conversation) : { run: 'uname -s' };

const environment = (home: string) => ({ PATH: process.env.PATH, HOME: home, TMUX_TMPDIR: home });

describe('a silent loop in real Claude Code', () => {
  it('is caught through the host, though the screen hides it', async () => {
    const scene = await setScene('claude', silentLoop);
    await scene.start();
    await until(() => scene.model.conversations.length > 4, 'the loop to get going');
    expect((await scene.broker.screen(AGENT)).split('$ uname').length - 1).toBeLessThanOrEqual(1);

    const port = await freePort(0);
    const args = [PROGRAM, 'host', '--port', String(port), '--broker-state', scene.broker.stateDir];
    const env = { ...environment(scene.broker.home), HOST_TOKEN };
    const host = spawn(process.execPath, args, { cwd: scene.project, env, stdio: ['ignore', 'ignore', 'inherit'] });
    const exited = once(host, 'exit');
    onTestFinished(async () => {
      host.kill();
      await exited;
    });
    const url = `http://127.0.0.1:${port}`;
    await until(() => fetch(url), 'the host to listen');
    const watcher = await scene.watch({ url, apiKey: HOST_TOKEN });

    expect(await scene.reminder()).toContain('uname -s');
    expect(await watcher.resolved(AGENT)).toMatchObject({ condition: 'loop', resolution: 'recovered' });
  });

  it('is caught through hooks alone', async () => {
    const scene = await setScene('claude', silentLoop);
    const watcher = await scene.watch({ type: 'push' });
    const { url, token } = watcher.tracker;
    const args = [PROGRAM, 'hooks', 'claude', '--install', '--url', url, '--agent', AGENT];
    await promisify(execFile)(process.execPath, args, {
      env: { ...environment(scene.broker.home), TRACKER_TOKEN: token },
    });
    await shareWithAgent(scene.broker.home);
    await scene.start();

    expect(await scene.reminder()).toContain('uname -s');
    expect(await watcher.resolved(AGENT)).toMatchObject({ condition: 'loop', resolution: 'recovered' });
    expect(await scene.broker.screen(AGENT)).not.toContain('Progress Tracker');
  });
});
