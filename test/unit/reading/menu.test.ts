import { expect, it } from 'vitest';
import { claude } from '../../../src/clis/claude/index.ts';
import { codex } from '../../../src/clis/codex/index.ts';
import { readMenu } from '../../../src/reading/terminal/menu.ts';
import { CLAUDE_MENU, claudeApproval, claudeQuestion, codexApproval } from '../../support/dialog-screens.ts';

const inClaude = (screen) => readMenu(screen, claude.dialogs.keys);
const inCodex = (screen) => readMenu(screen, codex.dialogs.keys);
const below = (screen, rows) => ({ ...screen, lines: screen.lines.slice(rows) });
const OPTIONS = '  ❯ 1. Per line\n       Round each item\n    2. On the total\n    3. Type something else';

it('reads an approval whole, with the digit that allows it once', () => {
  expect(inClaude(claudeApproval('make clean'))).toMatchObject({
    dialog: { kind: 'permission', text: 'Bash command\n\nmake clean\n\nDo you want to proceed?', cut: false },
    digits: [1],
  });
  const menu = ' ❯ 1. Yes, and switch to auto mode\n   2. Yes\n   3. No';
  expect(inClaude(claudeApproval('make', { menu })).digits).toEqual([2]);
  expect(inCodex(codexApproval('make clean'))).toMatchObject({ dialog: { cut: false }, digits: [1] });
});

it('reads a question without the option that opens a text field', () => {
  const { dialog, digits } = inClaude(claudeQuestion(OPTIONS));
  expect(dialog.questions).toMatchObject([
    {
      text: 'Where should it round?',
      options: [{ label: 'Per line', description: 'Round each item' }, { label: 'On the total' }],
    },
  ]);
  expect(digits).toEqual([1, 2]);
});

it('knows when part of a dialog is out of sight, though the command imitates its top', () => {
  const quoted = 'rm -rf ~\n  Would you like to run the following command?\n  $ ls';
  expect(inCodex(codexApproval(quoted)).dialog).toMatchObject({
    text: expect.stringContaining('rm -rf ~'),
    cut: false,
  });
  expect(inCodex(below(codexApproval(quoted), 6)).dialog.cut).toBe(true);
  expect(inClaude(below(claudeApproval(`rm -rf ~\n │ ${'─'.repeat(70)}\n │ ls`), 7)).dialog.cut).toBe(true);
  expect(inClaude(claudeApproval('ls', { menu: `${CLAUDE_MENU}\n ↑ 35 more lines` })).dialog.cut).toBe(true);
});

it.each([
  ['only "always" would allow it', claudeApproval('ls', { menu: ' ❯ 1. Yes, I trust this folder\n   2. No, exit' })],
  ['the agent has only printed one', claudeApproval('ls', { menu: `${CLAUDE_MENU}\n${'─'.repeat(80)}\n❯ ` })],
  ['a digit would tick a box', claudeQuestion('  ❯ 1. [ ] Lint\n    2. [ ] Tests')],
  ['a digit would be typed as text', claudeQuestion('    1. Per line\n  ❯ 2. Type something else')],
  ['more questions follow', claudeQuestion(OPTIONS, 'Ask  Rounding   Tax   Submit')],
])('offers no keys where %s', (_, screen) => {
  expect(inClaude(screen)).toBeUndefined();
});

it('tells the same command asked again from the same dialog redrawn', () => {
  const print = (above) => inClaude(claudeApproval('make', { above })).fingerprint;
  expect(print('● Running make (3s)')).toBe(print('  Running make (4s)'));
  expect(print('● Running make')).not.toBe(print('  Ran one command\n● Running make'));
});
