import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { PACKAGE_ROOT } from '../../cli/package.ts';
import { AGENT_SCRIPT, hasTmux } from '../support/host.ts';
import { openMachine } from '../support/machine.ts';
import { isListening, scratchFolder, startProgram } from '../support/program.ts';
import { hasSandbox } from '../support/sandbox.ts';
import { until } from '../support/wait.ts';

/** The Node that npm itself was started with comes first, so on Node 20 the executable has to find a newer one. */
const USER_ENV = {
  PATH: [dirname(process.env.npm_node_execpath ?? process.execPath), process.env.PATH].join(delimiter),
  XDG_CACHE_HOME: process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'),
};

/** How npm reaches its registry here. `demo` needs it where the install left the broker out. */
const NPM_SETTINGS = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => /^(npm_config_|NODE_EXTRA_CA_CERTS$|(https?|no)_proxy$)/i.test(name)),
);

async function npm(cwd, ...args) {
  return (await promisify(execFile)('npm', args, { cwd, env: { ...process.env, ...USER_ENV } })).stdout.trim();
}

const SOURCES = {
  async 'a tarball'(folder) {
    return join(folder, await npm(PACKAGE_ROOT, 'pack', '--silent', '--pack-destination', folder));
  },
  'a git URL': () => `git+${pathToFileURL(PACKAGE_ROOT)}`,
};

test('linked from a fresh clone, the executable installs what it needs', async () => {
  const folder = scratchFolder();
  const clone = join(folder, 'clone');
  await promisify(execFile)('git', ['clone', '--quiet', PACKAGE_ROOT, clone]);
  await npm(clone, 'install', '--global', '--prefix', folder, '--no-audit', '--no-fund', '.');
  const env = { ...process.env, ...USER_ENV, npm_config_prefer_offline: 'true' };
  const help = await startProgram([join(folder, 'bin/progress-tracker'), 'serve', '--help'], folder, env).finished;
  expect(help).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Usage: progress-tracker serve/) });
});

const FAILING_STEP = { action: 'npm run build', output: "Error: Cannot find module 'left-pad'" };

test.each(Object.keys(SOURCES))('installed from %s, each command works', async (source) => {
  const folder = scratchFolder();
  const spec = await SOURCES[source](folder);
  await npm(folder, 'install', '--global', '--prefix', folder, '--prefer-offline', '--no-audit', '--no-fund', spec);
  const cli = (args, env = {}) =>
    startProgram([join(folder, 'bin/progress-tracker'), ...args], folder, { ...USER_ENV, TMUX_TMPDIR: folder, ...env });

  writeFileSync(
    join(folder, 'cases.jsonl'),
    JSON.stringify({ id: 'a', task: 'Build', steps: Array(8).fill(FAILING_STEP) }),
  );
  const replay = await cli(['replay', '--json', 'cases.jsonl']).finished;
  expect(replay).toMatchObject({ code: 0, stderr: '' });
  expect(JSON.parse(replay.stdout)).toMatchObject({ id: 'a', condition: expect.stringContaining('loop') });

  const host = cli(['host', '--port', '0'], { HOST_TOKEN: 'a-token-for-the-host' });
  const [hostUrl] = await host.printed(/http:\/\/127\.0\.0\.1:\d+/);
  const headers = { authorization: 'Bearer a-token-for-the-host' };
  const list = await fetch(`${hostUrl}/api/monitoring/connections`, { headers });
  expect(await list.json()).toMatchObject({ connections: [] });
  expect((await host.stop('SIGTERM')).code).toBe(0);

  const serve = cli(['serve', '--port', '0']);
  const [, url] = await serve.printed(/listening on (\S+)\n/);
  expect(await (await fetch(`${url}/login`)).text()).toContain('<form');
  expect(await (await fetch(`${url}/assets/dashboard.js`)).text()).toContain('function localise(');
  await serve.stop('SIGKILL');
  await until(async () => !(await isListening(url)), 'the tracker to end with its launcher');

  const demo = cli(['demo'], NPM_SETTINGS);
  await demo.printed(/reminded/i, 120_000);
  expect((await demo.stop('SIGINT')).code).toBe(0);
});

test.skipIf(!hasSandbox || !hasTmux)(
  'from the tarball, "up" alone finds two agents in different worktrees, one outside tmux',
  async () => {
    const machine = await openMachine();
    onTestFinished(machine.close);
    const { home } = machine;
    const tarball = await SOURCES['a tarball'](scratchFolder());
    await npm(
      home,
      'install',
      '--global',
      '--prefix',
      join(home, 'npm'),
      '--prefer-offline',
      '--no-audit',
      '--no-fund',
      tarball,
    );
    const cli = (...args) => machine.start([join(home, 'npm/bin/progress-tracker'), ...args]);
    machine.install('claude', readFileSync(AGENT_SCRIPT, 'utf8'));
    const [shop, cart] = machine.repository('shop', 'cart');
    machine.tmux(['new-session', '-d', '-s', 'night', '-c', shop, 'claude']);
    machine.terminal('claude', cart);

    const up = cli('up');
    await up.printed(/shop +claude +~\/shop · main · tmux night:0\.0/, 120_000);
    await up.printed(/shop-cart +claude +~\/shop-tree1 · cart · pts/);
    const [, link] = await up.printed(/Dashboard +(\S+)/);
    const page = () => machine.run(['curl', '--silent', '--location', '--cookie', '', link]);
    await until(() => page().includes('shop-cart'), 'the dashboard to show the agents');
    const { relays } = JSON.parse((await cli('status', '--json').finished).stdout);
    expect(relays).toMatchObject([{ mode: 'observe', reachable: true }]);
    expect(relays[0].agents.map(({ place }) => place.cwd).sort()).toEqual([shop, cart]);
    expect(await up.stop('SIGINT')).toMatchObject({ code: 0, stderr: '' });
  },
);
