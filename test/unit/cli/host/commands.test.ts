import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { launchScriptOf, recipeOfStartCommand, startCommandOf } from '../../../../cli/host/backends/tmux-commands.ts';
import { tidyRecipe } from '../../../../cli/host/recipes.ts';
import { Secrets } from '../../../../cli/host/secrets.ts';
import { configuredAgents } from '../../../../cli/host/settings.ts';
import { fromPs, isInteractiveShell, ProcessTable } from '../../../../cli/host/system/processes.ts';
import { scratchFolder } from '../../../support/program.ts';

it.each([
  ['claude', ['--verbose', 'Fix the parser'], ['--verbose'], 'Fix the parser'],
  ['claude', ['--session-id', 'abc', '--', '-x'], [], '-x'],
  ['claude', ['--append-system-prompt', 'Be brief'], ['--append-system-prompt', 'Be brief'], undefined],
  [
    'claude',
    ['Fix it', '--allowedTools', 'Bash(a *)', 'Bash(b *)'],
    ['--allowedTools', 'Bash(a *)', 'Bash(b *)'],
    'Fix it',
  ],
  ['codex', ['-c', 'a = 1'], ['-c', 'a = 1'], undefined],
  ['node', ['agent.js', 'any text'], ['agent.js', 'any text'], undefined],
])('takes the prompt out of a recorded %s %j', (cli, recorded, args, task) => {
  expect(tidyRecipe({ cli, args: recorded })).toEqual({ cli, args, task });
});

describe("a pane's start command", () => {
  it.each([
    ['claude --model "a b" \\; \'"\'', ['claude', '--model', 'a b', ';', '"']],
    [String.raw`"claude --model 'a b' \"c d\""`, ['claude', '--model', 'a b', 'c d']],
    [String.raw`node "one\ntwo \$x"`, ['node', 'one\ntwo $x']],
    ['"KEY=1 claude"', ['sh', '-c', 'KEY=1 claude']],
    [String.raw`"cd app && claude \$FLAGS"`, ['sh', '-c', 'cd app && claude $FLAGS']],
  ])('%s is read', (printed, [cli, ...args]) => {
    expect(recipeOfStartCommand(printed)).toEqual({ cli, args });
  });

  it('is read without a crash, whatever it holds', () => {
    const text = fc.string({ unit: fc.constantFrom(...' "\'\\a7;$\n'), maxLength: 30 });
    const check = (printed) => void expect(() => recipeOfStartCommand(printed)).not.toThrow();
    fc.assert(fc.property(text, check), { seed: 1, numRuns: 500 });
  });

  it('is quoted when tmux would hand it to a shell', () => {
    expect(startCommandOf('/my tools/agent', [])).toEqual(["'/my tools/agent'"]);
    expect(startCommandOf('claude --verbose', ['--', 'a; b'])).toEqual(['claude', '--verbose', '--', 'a; b']);
  });
});

it('writes a script that passes each argument on unchanged', () => {
  const args = ["it's", '"$HOME"', '`id` $(id)', '* ; | & !!', '', '~', 'one\ntwo\\'];
  const script = join(scratchFolder(), 'start.sh');
  writeFileSync(script, launchScriptOf('printf', ['<%s>', ...args], '/', process.env.PATH));
  expect(execFileSync('sh', [script]).toString()).toBe(args.map((arg) => `<${arg}>`).join(''));
  expect(existsSync(script)).toBe(false);
});

it.each([
  [['-bash'], true],
  [['/bin/zsh', '-il'], true],
  [['bash', '--rcfile', 'x', '--norc'], true],
  [['bash', 'agent.sh'], false],
  [['sh', '-lc', 'claude'], false],
  [['node'], false],
])('%j is an interactive shell: %s', (argv, expected) => {
  expect(isInteractiveShell(argv)).toBe(expected);
});

it('reads the same of a process from ps as from the system', async () => {
  const [listed, own] = [
    new ProcessTable(await fromPs()).get(process.pid),
    (await ProcessTable.read()).get(process.pid),
  ];
  expect([listed.parent, own.parent]).toEqual([process.ppid, process.ppid]);
  expect(Math.abs(listed.startedAt - own.startedAt)).toBeLessThan(60_000);
  expect(Math.min(listed.memoryKb(), own.memoryKb())).toBeGreaterThan(10_000);
});

it('hides a secret that wraps, and leaves every other row and style in place', () => {
  const secrets = new Secrets();
  secrets.add('shapeless-key');
  const lines = ['see sk-ant-api03-Ab1', 'Ab1Ab1Ab1Ab1Ab1 then', 'more', 'it is now the shapel', 'ess-key', '> hint'];
  expect(secrets.redactScreen({ cols: 20, lines, dim: [[5, 2, 6]] })).toMatchObject({
    lines: ['see [redacted]', ' then', 'more', 'it is now the [redacted]', '', '> hint'],
    dim: [[5, 2, 6]],
  });
});

it('takes the recipes of its own relay from the configuration', () => {
  const relay = (id, cwd) => ({ id, agents: { [id]: { spawn: { cli: 'claude', cwd } } } });
  const text = JSON.stringify({ relayServers: [relay('a', '/a'), relay('b', '$'.concat('{DIR}'))] });
  expect(configuredAgents(text, undefined, {})).toBe('ambiguous');
  expect(Object.keys(configuredAgents(text, 'a', {}))).toEqual(['a']);
  expect(configuredAgents(text, 'b', { DIR: '/b' }).b.spawn.cwd).toBe('/b');
  expect(() => configuredAgents(text, 'b', {})).toThrow('DIR is not set');
});
