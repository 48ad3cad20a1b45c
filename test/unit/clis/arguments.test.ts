import { describe, expect, it } from 'vitest';
import { argumentsOfWords } from '../../../src/clis/arguments.ts';
import { relaySchema } from '../../../src/config/schema.ts';
import { commandLineFor, familyOf, launcherOf } from '../../../src/relays/broker/launch.ts';
import { createRelayClient } from '../../../src/relays/index.ts';

it.each([
  ['claude', '--model opus', ['--model', 'opus']],
  ['claude', '--model opus fix the parser', ['--model', 'opus', 'fix the parser']],
  ['claude', '--verbose -- fix -x now', ['--verbose', '--', 'fix -x now']],
  ['codex', 'resume abc -m big', ['resume', 'abc', '-m', 'big']],
  ['gemini', '-y --prompt-interactive=fix -x now', ['-y', '--prompt-interactive=fix -x now']],
  ['claude', '--append-system-prompt be brief', undefined],
  ['claude', 'explain what --dangerously-skip-permissions does', undefined],
])('reads the arguments of %s from what ps prints: %s', (cli, line, args) => {
  expect(argumentsOfWords(launcherOf(cli), line.split(' '))).toEqual(args);
});

it.each([
  ['/Users/a b/bin/claude', 'claude'],
  ['/usr/bin/env A=1 /opt/claude', undefined],
])('takes %s for %s', (cli, family) => {
  expect(familyOf(cli)).toBe(family);
});

it.each([
  ['gemini', ['--prompt=Old task', '-r', 'latest'], ['--resume', 's-1', '--prompt=Go on']],
  ['codex', ['exec', '--json'], ['exec', '--json', 'resume', 's-1', '--', 'Go on']],
  ['claude', ['hello', '--effort', 'high'], ['--effort', 'high', '--resume', 's-1', '--', 'Go on']],
])('resumes %s %j with the handoff in place of its old prompt', (cli, args, expected) => {
  expect(commandLineFor({ cli, args }, { message: 'Go on', resumeSessionId: 's-1' })).toEqual({ args: expected });
});

it('gives Gemini CLI a handoff as an argument only when it starts afresh', () => {
  const recipe = { cli: 'gemini', args: ['-y', '-i', 'Old task'] };
  expect(commandLineFor(recipe, { message: 'Go on' })).toEqual({ args: ['-y', '--prompt-interactive=Go on'] });
  expect(commandLineFor(recipe, { message: 'Go on', resumeSessionId: 's-1' })).toEqual({
    args: ['-y', '--resume', 's-1'],
    task: 'Go on',
  });
});

describe('a launch that would lose something', () => {
  const whyNot = (relay, message, fetch?) =>
    createRelayClient(relaySchema.parse({ id: 'r', url: 'http://relay', ...relay }), {
      fetch,
      timeoutMs: 1000,
    }).whyNotLaunch('Ann', { message });

  it.each([
    [{ cli: 'claude' }, 90_000, undefined],
    [{ cli: 'claude' }, 110_000, expect.stringContaining('too long')],
    [{ cli: 'aider' }, 13_000, expect.stringContaining('too long')],
    [{ cli: 'claude', args: ['-w', '--verbose'] }, 10, expect.stringContaining('empty worktree')],
    [{ cli: 'claude', args: ['-w', 'fix'] }, 10, undefined],
  ])('is refused by a broker alone: %j with %i characters', async (spawn, length, why) => {
    expect(await whyNot({ type: 'agent-relay', agents: { Ann: { spawn } } }, 'x'.repeat(length))).toEqual(why);
  });

  it.each([
    [undefined, expect.stringContaining('Upgrade the host')],
    [150_000, undefined],
  ])('is refused by a host whose stated limit is %s', async (limit, why) => {
    const fetch = async () => Response.json({ connections: [], host_protocol: 1, max_task_chars: limit });
    expect(await whyNot({ type: 'monitoring' }, 'x'.repeat(7000), fetch)).toEqual(why);
  });
});
