import { causeOf } from './failure.ts';
import type { Dialog } from './signs.ts';

const SHELL_PROMPT =
  /^(?:\([\w.-]{1,40}\) )?(?:(?:\[[^\]]{1,120}\]|[\w.-]{1,40}@[\w.-]{1,60}(?:[: ]\S{0,200})? ?|[~/]\S{0,200}(?: \([^)]{1,60}\))? ?|[\w.-]{1,40}:[~/]\S{0,200} ?|[a-z]{0,3}sh(?:-[\d.]{1,8})?)[$#%❯]|[a-z][\w.-]{0,40}[$%]|PS [^>]{1,200}>|[A-Z]:\\[^>]{0,200}>|➜ {1,2}\S{1,80}(?: git:\S{1,80})?(?: ✗)?|[$#%])(?= |$)/;

/** What follows the shell prompt that starts `row`: empty at a bare prompt, and undefined if there is no prompt. */
export function afterShellPrompt(row: string): string | undefined {
  const prompt = SHELL_PROMPT.exec(row)?.[0];
  return prompt === undefined ? undefined : row.slice(prompt.length).trim();
}

/** What a shell, a runtime or an agent CLI prints as the program ends. */
export const FAREWELL =
  /^(?:\S{1,20}: )?(?:Killed|Terminated|Segmentation fault|Aborted)|core dumped|resume this session|\b(?:codex resume|opencode -s) \S|Agent powering down|^Node\.js v\d/i;

const TERMINAL_QUESTION =
  /[[(](?:y(?:es)?(?: ?\/ ?no?)(?:\/[^\])]{1,20})?|y,n[^\])]{0,30})[\])] ?[:?]?(?: ?\S{1,5})?$|\(y\)es\b.{0,60}\(n\)o|\? ?[[(]y(?:es)?[\])]:?$|\b(?:password|passphrase|username|passcode)\b[^:]{0,80}:$|\bpress (?:any key|enter|return)\b|^--More--|^\(END\)$|^:$|^-- INSERT --|waiting for your editor|^\(Pdb\)$/i;

/** A yes-or-no question, a password prompt, a pager or an editor: anything typed would answer it. */
export function waitsForKey(row: string): boolean {
  return TERMINAL_QUESTION.test(row.trim().slice(-200));
}

const CHOSEN_OPTION = /^[❯›>●▶→] ?(?:\d{1,2}[.)] +\S|(?:Yes|No)\b)/;
export const KEY_HINT =
  /\b(?:enter|return) (?:to )?(?:confirm|select|submit|continue)\b|\besc (?:to )?(?:dismiss|go back|close)\b|↑ ?\/? ?↓|use arrow keys|\bAllow once\b.{1,40}\b(?:Reject|always)\b|^\d\. .{1,60}\(esc\)$/i;
export const OPTION = /^[❯›>●]? ?(?:\[?\d{1,2}[.)\]] +\S|(?:Yes|No|Reject)\b)/;

/** One of a menu's choices, or the keys that pick them. */
export function isMenuRow(row: string): boolean {
  const text = row.slice(0, 200).replace(/^[│┃] */, '');
  return (
    (OPTION.test(text) && !/^(?:Yes|No) [a-z]/.test(text)) || KEY_HINT.test(text) || /\besc to cancel$/i.test(text)
  );
}

const PERMISSION =
  /\b(?:do you (?:want to|trust)|would you like to (?:run|make|proceed)|allow (?:once|execution|always)|permission required|apply this change|trust (?:this|the|all)|one you trust|need review)\b/i;
const QUESTION = /\bAsk ·|answer questions|type (?:something|your own)|custom value|esc dismiss|submit answer/i;
const SIGN_IN =
  /\bsign in with\b|like to authenticate|select (?:login|auth) method|paste code here|enter.{0,20} api key/i;
/** On a short screen the title is all that shows a dialog, since its choices fall off the bottom. */
const DIALOG_TITLE = /^\W Permission required$/;
const LIMIT_MENU = /wait for (?:the )?limit to reset/i;
/** A menu is looked for in this many rows from the bottom. */
const MENU_ROWS = 14;

/** The menu or question at the bottom of a screen that has no input box. `rows` are trimmed and not blank. */
export function readDialog(rows: readonly string[]): Dialog | undefined {
  const bottom = rows.slice(-MENU_ROWS);
  const last = bottom.at(-1) ?? '';
  const hasMenu =
    bottom.some((row) => CHOSEN_OPTION.test(row) || DIALOG_TITLE.test(row)) ||
    bottom.slice(-3).some((row) => KEY_HINT.test(row)) ||
    (PERMISSION.test(last) && last.includes('?')) ||
    bottom.slice(-3).join(' ') === 'Allow once Allow always Reject';
  if (!hasMenu && !waitsForKey(last)) return undefined;
  const text = (hasMenu ? bottom : bottom.slice(-2)).map((row) => row.replace(/\s+/g, ' ')).join('\n');
  return { kind: hasMenu ? menuKind(text.replaceAll('\n', ' ')) : 'permission', text };
}

function menuKind(text: string): Dialog['kind'] {
  if (/loop was detected|loop detection/i.test(text)) return 'loop';
  if (LIMIT_MENU.test(text)) return 'rate_limited';
  // These two quote the agent's own commands and words, which may mention anything.
  if (QUESTION.test(text)) return 'question';
  if (PERMISSION.test(text)) return 'permission';
  if (SIGN_IN.test(text)) return 'auth';
  if (/keep trying|upgrade|switch (?:to|model)/i.test(text)) return causeOf(text) ?? 'permission';
  return /\bYes\b|\bNo\b/.test(text) || !text.includes('?') ? 'permission' : 'question';
}
