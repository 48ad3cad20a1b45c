import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { placeOf } from '../../../../cli/host/context/place.ts';
import { Census } from '../../../../cli/host/discovery/census.ts';
import { Names, nameOfFolder } from '../../../../cli/host/discovery/names.ts';
import { environmentFromPs, environmentOf } from '../../../../cli/host/system/owners.ts';
import { ProcessTable } from '../../../../cli/host/system/processes.ts';
import { scratchFolder } from '../../../support/program.ts';
import { until } from '../../../support/wait.ts';

it('names an agent after its repository, and its branch or worktree', () => {
  const root = realpathSync(scratchFolder());
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], { cwd: root, stdio: 'pipe' });
  git('init', '-q', '-b', 'main', 'shop');
  git('-C', 'shop', 'commit', '--allow-empty', '-m', 'Begin');
  git('-C', 'shop', 'worktree', 'add', '-b', 'feature/cart', '.claude/worktrees/x');
  git('-C', 'shop', 'worktree', 'add', '--detach', '../shop-review');
  git('clone', '--bare', 'shop', 'api.git');
  git('-C', 'api.git', 'worktree', 'add', '-b', 'größe', '../w');
  for (const folder of ['shop/src', 'my notes\x1b[2J', '...']) mkdirSync(join(root, folder));
  const folders = ['shop', 'shop/src', 'shop/.claude/worktrees/x', 'shop-review', 'w', 'my notes\x1b[2J', '...'];
  expect(folders.map((folder) => nameOfFolder(join(root, folder)))).toEqual([
    'shop',
    'shop',
    'shop-feature-cart',
    'shop-review',
    'api-größe',
    'my-notes-2J',
    'agent',
  ]);
  expect(placeOf({ cwd: join(root, 'shop/.claude/worktrees/x') })).toMatchObject({
    branch: 'feature/cart',
    project: 'shop',
  });
  expect(placeOf({ cwd: join(root, 'shop/.claude/worktrees/removed') }).branch).toBeUndefined();
});

it.each([
  ['is running', { process: 'running' }, 'shop-2'],
  ['is being restarted', { process: 'exited', intent: { to: 'start' } }, 'shop-2'],
  ['ended in another folder', { process: 'released', cwd: '/other/shop' }, 'shop-2'],
  ['crashed in tmux, and the newcomer is outside it', { process: 'exited', source: 'tmux' }, 'shop-2'],
  ['ended here', { process: 'exited' }, 'shop'],
])('gives a newcomer the right name when its holder %s', (_, holder, name) => {
  const newcomer = { source: 'terminal', cwd: '/code/shop' };
  const names = new Names(() => new Map([['shop', { ...newcomer, ...holder }]]));
  expect(names.give('shop', newcomer)).toBe(name);
  expect(names.give('shop', newcomer)).not.toBe(name);
});

async function sleeper(HOME, options = {}) {
  const child = spawn('/bin/sleep', ['100'], { env: { HOME, TMUX: '/tmp/a,b/default,12,0' }, ...options });
  onTestFinished(() => void child.kill());
  await until(() => readFileSync(`/proc/${child.pid}/cmdline`, 'utf8').startsWith('/bin/sleep'), 'it to start');
  return child.pid;
}

it.runIf(process.platform === 'linux')(
  "counts this user's agents with this home, and not their tools, their daemons or a passing command",
  async () => {
    const rows = [];
    async function add(argv, { home = '/home/ann', parent = 1, age = 60_000, ...options } = {}) {
      const pid = await sleeper(home, options);
      rows.push({ pid, parent, birth: '1', startedAt: Date.now() - age, command: () => ({ argv }) });
      return pid;
    }
    const claude = await add(['claude', '--model', 'update', 'update the docs']);
    const codex = await add(['node', '/lib/node_modules/@openai/codex/bin/codex.js']);
    await add(['codex'], { parent: codex });
    await add(['claude', '-p', 'Summarise'], { parent: await add(['bash', '-c', 'ls'], { parent: claude }) });
    await add(['claude', '-p'], { parent: await add(['codex', '-c', 'a=b', 'app-server']) });
    await add(['claude', '--version'], { age: 100 });
    await add(['claude'], { home: '/home/ann/test' });
    await add(['sh', '-c', 'HOME=/x /bin/claude']);
    await add(['vim', 'claude']);
    if (process.getuid() === 0) await add(['claude'], { uid: 65_534 });

    const census = new Census('/home/ann/');
    await census.take(new ProcessTable(rows));
    expect(census.agents).toMatchObject([
      { cli: 'claude', process: { pid: claude }, tmuxSocket: '/tmp/a,b/default' },
      { cli: 'codex', process: { pid: codex } },
    ]);
  },
);

it.runIf(process.platform === 'linux')('reads the same home through ps, as on macOS', async () => {
  const pid = await sleeper('/Users/Ann Lee');
  for (const read of [environmentOf, environmentFromPs]) expect((await read(pid)).HOME).toBe('/Users/Ann Lee');
});
