import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { PACKAGE_ROOT } from '../../cli/package.ts';
import { hasBroker } from '../support/broker.ts';
import { until } from '../support/wait.ts';

/** Each live process, with its parent. */
function processes() {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat='], { encoding: 'utf8' }).trim().split('\n');
  const fields = rows.map((row) => row.trim().split(/\s+/)).filter(([, , state]) => !state?.startsWith('Z'));
  return new Map(fields.map(([pid, parent]) => [Number(pid), Number(parent)]));
}

function descendantsOf(root: number, all = processes()): number[] {
  return [...all].flatMap(([pid, parent]) => (parent === root ? [pid, ...descendantsOf(pid, all)] : []));
}

it.skipIf(!hasBroker)(
  'the demo tells of a reminder and an alert, takes an answer, and leaves nothing behind on Ctrl-C',
  async () => {
    const scratch = await mkdtemp(join(tmpdir(), 'demo-test-'));
    const demo = spawn(process.execPath, [join(PACKAGE_ROOT, 'bin/progress-tracker.js'), 'demo'], {
      env: { PATH: process.env.PATH, TMPDIR: scratch, NO_COLOR: '1' },
      stdio: ['ignore', 'pipe', 'inherit'],
      detached: true,
    });
    const exited = once(demo, 'exit');
    onTestFinished(async () => {
      demo.kill();
      await exited;
      await rm(scratch, { recursive: true, force: true });
    });
    let output = '';
    demo.stdout.setEncoding('utf8').on('data', (chunk) => {
      output += chunk;
    });

    await until(() => /Frontend +reminded/.test(output), 'a reminder');
    await until(() => /Release +alerted/.test(output), 'an alert');
    const link = /http\S+login\?token=\S+/.exec(output)?.[0] ?? '';
    expect((await fetch(link, { redirect: 'manual' })).headers.has('set-cookie')).toBe(true);

    const { origin, searchParams } = new URL(link);
    const release = (path = '', init = {}) =>
      fetch(`${origin}/api/relays/demo/agents/Release${path}`, {
        ...init,
        headers: { Authorization: `Bearer ${searchParams.get('token')}` },
      });
    const { pending } = await (await release()).json();
    expect(pending).toMatchObject({ text: 'Bash: rm -rf build/ releases/', answerable: true });
    await release('/answer', { method: 'POST', body: JSON.stringify({ pending: pending.id, choice: 'allow' }) });
    await until(() => /Release +answered.*Release +recovered/s.test(output), 'Release to carry on');

    const started = descendantsOf(Number(demo.pid));
    expect(started.length).toBeGreaterThan(8);
    // In the demo's own session, the broker would size its agents' terminals by the user's, which may have no size.
    const table = execFileSync('ps', ['-o', 'pid=,pgid=,args=', '-p', started.join()], { encoding: 'utf8' });
    expect(table).toMatch(/^ *(\d+) +\1 \S*agent-relay-broker init/m);
    // A terminal sends Ctrl-C to the whole group.
    process.kill(-Number(demo.pid), 'SIGINT');
    expect(await exited).toEqual([0, null]);
    await until(() => !started.some((pid) => processes().has(pid)), 'its processes to end');
    expect((await readdir(scratch)).filter((name) => name.startsWith('progress-tracker'))).toEqual([]);
    expect(output).not.toMatch(/ problem /);
  },
);
