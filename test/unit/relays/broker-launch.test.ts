import { describe, expect, it } from 'vitest';
import { commandLineFor, familyOf, spawnRequestFor } from '../../../src/relays/broker/launch.ts';

const NEW_ID = expect.stringMatching(/^[0-9a-f-]{36}$/);
const recipe = (cli: string, ...args: string[]) => ({ cli, args, task: 'Fix the parser' });

describe('the command line for a start', () => {
  it.each([
    ['claude', 'claude'],
    ['/opt/bin/codex --profile x', 'codex'],
    ['claude.exe', 'claude'],
    ['claude-wrapper', undefined],
    ['/home/claude/agent', undefined],
  ])('takes %s for %s', (cli, family) => expect(familyOf(cli)).toBe(family));

  it('puts the message last, where it cannot be read as a flag', () => {
    expect(commandLineFor(recipe('claude', '--allowedTools', 'Bash'), { message: '--help' })).toEqual({
      args: ['--allowedTools', 'Bash', '--session-id', NEW_ID, '--', '--help'],
    });
    expect(commandLineFor(recipe('codex'), { message: 'logout' })).toEqual({ args: ['--', 'logout'] });
  });

  it('resumes with the original arguments', () => {
    const launch = { resumeSessionId: 'abc-1', message: 'Carry on' };
    expect(commandLineFor(recipe('claude', '-d'), launch).args).toEqual(['-d', '--resume', 'abc-1', '--', 'Carry on']);
    expect(commandLineFor(recipe('codex', '-c', 'x'), launch).args.join(' ')).toBe('resume abc-1 -c x -- Carry on');
  });

  it('gives the task to a fresh start with no message, but not to a resumed conversation', () => {
    expect(commandLineFor(recipe('codex'), {}).args).toEqual(['--', 'Fix the parser']);
    expect(commandLineFor(recipe('codex'), { resumeSessionId: 'abc' }).args).toEqual(['resume', 'abc']);
  });

  it('starts fresh when the session id could pass for a flag', () => {
    expect(commandLineFor(recipe('codex'), { resumeSessionId: '--yolo' }).args).toEqual(['--', 'Fix the parser']);
  });

  it("drops an earlier launch's conversation and prompt", () => {
    const launch = { message: 'New' };
    const claude = recipe('claude', '--resume', 'old', '-c', '--model', 'm', '--', 'Old');
    expect(commandLineFor(claude, launch).args).toEqual(['--model', 'm', '--session-id', NEW_ID, '--', 'New']);
    expect(commandLineFor(recipe('codex', 'resume', 'old', '-c', 'x'), launch).args).toEqual(['-c', 'x', '--', 'New']);
  });

  it('never gives the broker text to type, since its own Enter would answer a dialog', () => {
    expect(spawnRequestFor('A', recipe('aider', '-v'), { message: 'Handoff', resumeSessionId: 'abc' })).toEqual({
      name: 'A',
      cli: 'aider',
      args: ['-v'],
    });
    expect(spawnRequestFor('A', recipe('claude'), {}).task).toBeUndefined();
  });
});
