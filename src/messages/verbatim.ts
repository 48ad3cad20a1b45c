import { MESSAGE_MARK } from '../domain/observation.ts';

/** The most that Claude Code takes from a hook, which is the narrowest way in. */
export const VERBATIM_LENGTH = 10_000;

/** An agent CLI acts on these itself: `/clear`, `!rm -rf .`, `# a memory`, `& a cloud task`, `exit`. */
const CLI_COMMAND = /^[\s\p{Cf}]*[/!#&]|^\s*(?:exit|quit|:w?q!?)\s*$/u;
/** In a terminal these are keys. Escape could end a paste early, and a tab completes a word or becomes spaces. */
const CONTROL = /[^\P{Cc}\n]|[\u2028\u2029]/u;

/** Why an agent would not get these words as they are, if it would not. */
export function whyNotVerbatim(text: string): string | undefined {
  if (text.length > VERBATIM_LENGTH) return `it has ${text.length} characters, and the most is ${VERBATIM_LENGTH}`;
  if (text.includes(MESSAGE_MARK)) return `it holds "${MESSAGE_MARK}", which marks the tracker's own messages`;
  return whyUnsafeToPaste(text);
}

/** Why pasting this would do something other than put it in the input box, if it would. */
export function whyUnsafeToPaste(text: string): string | undefined {
  if (text.trim() === '') return 'it is empty';
  if (!text.isWellFormed()) return 'it is not valid Unicode';
  if (CLI_COMMAND.test(text)) {
    return "the agent's CLI would take it for a command of its own; start it with other words";
  }
  const control = CONTROL.exec(text)?.[0];
  if (control === undefined) return undefined;
  const name = control === '\t' ? 'a tab' : `U+${control.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
  return `it holds ${name}, which a terminal would take for a key`;
}
