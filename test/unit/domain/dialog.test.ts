import { describe, expect, it } from 'vitest';
import { claude } from '../../../src/clis/claude/index.ts';
import { decisionFor, fitToShow, MAX_DIALOG_CHARS, pendingFor } from '../../../src/domain/dialog.ts';

const payload = (tool_name, tool_input) => ({ hook_event_name: 'PermissionRequest', tool_name, tool_input });
const pendingOf = (tool, input) => pendingFor('id', claude.dialogs.inHook(payload(tool, input)), true);
const ids = ({ choices }) => choices.map(({ id }) => id);
const question = (text, multiSelect = false) => ({
  question: text,
  multiSelect,
  options: [{ label: 'Lint', description: 'Quick' }, { label: 'Tests' }],
});

describe('a dialog as it is shown', () => {
  it('has all of a long command, ahead of what the model says about it, and every other argument', () => {
    const command = `echo ${'step '.repeat(500)}\nrm -rf ~/work`;
    const pending = pendingOf('Bash', { description: 'Print a note', dangerouslyDisableSandbox: true, command });
    expect(pending.text).toBe(`Bash: ${command}\n\ndescription: Print a note\ndangerouslyDisableSandbox: true`);
    expect(ids(pending)).toEqual(['allow', 'deny']);
  });

  it('writes out characters that would hide or reorder text', () => {
    expect(pendingOf('Bash', { command: 'rm -rf x\rls\x1b[2K \u202etxt' }).text).toBe(
      'Bash: rm -rf x\\u{d}ls\\u{1b}[2K \\u{202e}txt',
    );
  });

  it.each([
    ['a secret is redacted', { command: 'DB_PASSWORD="hunter2-Xk29vLq8" npm run migrate' }],
    ['a host has hidden a secret of its own', { command: 'deploy [redacted]' }],
    ['it is too long', { command: `${'x '.repeat(MAX_DIALOG_CHARS)}; rm -rf /` }],
  ])('can only be refused when %s', (_, input) => {
    const pending = pendingOf('Bash', input);
    expect(pending).toMatchObject({ partial: true, choices: [{ id: 'deny' }] });
    expect(pending.text).not.toContain('hunter2');
    expect(fitToShow(pending)).toEqual(pending);
    expect(decisionFor(pending, { pending: 'id', choice: 'allow' })).toHaveProperty('error');
    expect(decisionFor(pending, { pending: 'id', choice: 'deny' })).toEqual({ kind: 'deny' });
  });

  it('offers no approval of a plan that the hook does not carry', () => {
    expect(ids(pendingOf('ExitPlanMode', {}))).toEqual(['deny']);
    expect(ids(pendingOf('ExitPlanMode', { plan: '1. Add the index' }))).toEqual(['allow', 'deny']);
  });
});

describe('an answer', () => {
  const permission = pendingOf('Bash', { command: 'make' });
  const one = pendingOf('AskUserQuestion', { questions: [question('Which?')] });
  const several = pendingOf('AskUserQuestion', { questions: [question('Which?', true), question('First?')] });
  const reply = (tool, input, answer) =>
    claude.dialogs.held.reply(
      { ...payload(tool, input), permission_suggestions: [{ type: 'addRules' }] },
      decisionFor(pendingOf(tool, input), { pending: 'id', ...answer }),
    ).hookSpecificOutput.decision;

  it.each([
    [permission, { choice: 'always' }, 'expected "allow" or "deny"'],
    [permission, {}, 'expected "allow" or "deny"'],
    [permission, { choice: 'allow', text: 'but not the tests' }, 'only a refusal takes a reason'],
    [{ ...permission, textless: true }, { choice: 'deny', text: 'no' }, 'takes no words'],
    [one, { choice: 'allow' }, 'only the choices 1, 2'],
    [one, { text: ' ' }, 'needs a choice'],
    [one, { choice: '1', text: 'and more' }, 'takes one choice'],
    [several, { choice: '1' }, 'one for each'],
    [several, { answers: [{ question: '1', choices: ['1'] }] }, 'Question 2 needs'],
  ])('is refused with the cause: %#', (pending, answer, cause) => {
    expect(decisionFor(pending, { pending: 'id', ...answer }).error).toContain(cause);
  });

  it('reaches Claude Code in its own form, and never widens its permissions', () => {
    const questions = [question('Which?', true), question('First?')];
    const answers = [
      { question: '2', text: 'Neither' },
      { question: '1', choices: ['2', '1'] },
    ];
    expect(reply('Bash', { command: 'make' }, { choice: 'allow' })).toEqual({ behavior: 'allow' });
    expect(reply('Bash', { command: 'make' }, { choice: 'deny', text: 'Later' })).toEqual({
      behavior: 'deny',
      message: 'Later',
    });
    expect(reply('Bash', { command: 'make' }, { choice: 'deny' })).toMatchObject({ interrupt: true });
    expect(reply('ExitPlanMode', { plan: 'P' }, { choice: 'allow' })).toEqual({
      behavior: 'allow',
      updatedInput: { plan: 'P' },
    });
    expect(reply('AskUserQuestion', { questions }, { answers })).toEqual({
      behavior: 'allow',
      updatedInput: { questions, answers: { 'Which?': 'Lint, Tests', 'First?': 'Neither' } },
    });
  });
});
