const screenOf = (text: string) => ({ cols: 80, lines: text.split('\n') });
const [RULE, DASHES] = ['─'.repeat(80), '╌'.repeat(80)];

export const CLAUDE_MENU = ' ❯ 1. Yes\n   2. Yes, and always allow access to /work\n   3. No';

/** Claude Code's approval dialog, under the conversation so far. */
export const claudeApproval = (command: string, { above = '● Working on it.', menu = CLAUDE_MENU } = {}) =>
  screenOf(
    `${above}\n\n${RULE}\n Bash command\n\n${DASHES}\n ${command}\n${DASHES}\n\n Do you want to proceed?\n${menu}\n\n tab to amend · esc to cancel\n\n`,
  );

export const claudeQuestion = (menu: string, heading = 'Ask · Rounding') =>
  screenOf(
    `● Ready.\n\n${RULE}\n  ${heading}\n\n  Where should it round?\n${menu}\n\n  ↑/↓ to navigate · esc to cancel`,
  );

export const codexApproval = (command: string) =>
  screenOf(
    `• Applying it.\n\n\n  Would you like to run the following command?\n\n  $ ${command}\n\n\n› 1. Yes, proceed (y)\n  2. Yes, and don't ask again (p)\n  3. No, and tell Codex what to do differently (esc)\n\n  Press enter to confirm or esc to cancel`,
  );
