import type { Screen, SentMessage } from '../../domain/observation.ts';
import { ownWords, splitInjected } from '../injected.ts';
import { afterShellPrompt, KEY_HINT } from '../prompts.ts';
import type { Signs } from '../signs.ts';
import type { CliProfile } from './profile.ts';
import { RULE } from './rows.ts';

export interface InputBox {
  row: number;
  /** Where the text starts in that row. */
  col: number;
  text: string;
  /** The rows under the box. */
  footer: string[];
  /** A shell has drawn its prompt over the frame of a CLI that died. */
  overdrawn: boolean;
}

/** More rows than this under a prompt mark, and it belongs to the conversation. */
const MAX_FOOTER_ROWS = 12;

export function findInputBox(rows: readonly string[], profile: CliProfile): InputBox | undefined {
  // Older versions draw sides on the box, which sets its text in by two columns.
  const inset = (at: number): number => (/^\s*╭/.test(rows[at - 1] ?? '') ? 2 : 0);
  const row = rows.findLastIndex((text, at) => profile.input.test(text.slice(inset(at))));
  const first = rows[row];
  if (first === undefined || (profile.ruled && !RULE.test(rows[row - 1] ?? ''))) return undefined;
  const col = inset(row) + (profile.input.exec(first.slice(inset(row)))?.[0].length ?? 0);
  const below = rows.slice(row + 1);
  if (below.some((text) => afterShellPrompt(text) !== undefined)) {
    return { row, col, text: first.slice(col), footer: below, overdrawn: true };
  }

  const rule = below.findIndex((text) => RULE.test(text));
  if (rule < 0 && profile.ruled) return undefined;
  // With no rule under the box, the footer is the last paragraph, and anything above that is still the draft.
  const gap = below.findLastIndex((text, i) => !text && Boolean(below[i + 1]));
  const end = rule >= 0 ? rule : Math.max(0, gap);
  const footer = below.slice(end).filter(Boolean);
  const number = /^(\d{1,2})\. /.exec(first.slice(col))?.[1];
  // A draft may start with "1." too, but a menu has a second choice.
  const isMenu = number !== undefined && rule < 0 && (number !== '1' || below.some((text) => /^\s*2\. /.test(text)));
  const isHistory = below.some((text) => profile.heads.some(([, head]) => head.test(text) && /^\S/.test(text)));
  const hasHints = below.some((text) => KEY_HINT.test(text) || /^\s*[●❯›] \d{1,2}\. /.test(text));
  if (isMenu || isHistory || hasHints || footer.length > MAX_FOOTER_ROWS) return undefined;

  const text = [first.slice(col), ...below.slice(0, end)].map((line) => line.replace(/ [↑↓]$/, '').trim());
  return { row, col, text: text.join('\n').trim(), footer, overdrawn: false };
}

export function draftIn(
  box: InputBox,
  screen: Screen,
  profile: CliProfile,
  sent: readonly SentMessage[],
): Signs['draft'] {
  const { text } = box;
  // In shell mode, whatever is typed is run as a command.
  if (/^[\s│]*!/.test(screen.lines[box.row] ?? '')) return { whose: 'person', text: `! ${text}` };
  if (!text || profile.placeholder.test(text.replaceAll('\n', ' ')) || isDim(box, screen)) return undefined;
  const pieces = splitInjected(text, sent);
  if (!ownWords(pieces)) {
    const marked = pieces.flatMap((piece) => (piece.kind === 'ours' ? [piece.ref] : []));
    // A draft of ours may be wiped, so it must be one that we sent, and not a person's copy of an old one.
    const ours = marked.every((ref) => sent.some((message) => message.ref === ref));
    return { whose: marked.length === 0 ? 'broker' : ours ? 'ours' : 'person', text };
  }
  // Where the source drops the dim style, only the cursor tells a suggestion from a draft.
  const cursorAtStart = screen.cursor?.row === box.row && screen.cursor.col <= box.col;
  const suggested = !screen.dim && cursorAtStart && !text.includes('\n') && !text.startsWith('[');
  return { whose: suggested ? 'suggestion' : 'person', text: ownWords(pieces) };
}

/** The first letter is left out, because the cursor is drawn on it. */
function isDim({ row, col, text }: InputBox, screen: Screen): boolean {
  const line = text.split('\n', 1)[0] ?? '';
  const stretches = (screen.dim ?? []).filter((stretch) => stretch[0] === row);
  for (let i = 1; i < line.length; i++) {
    if (line[i] !== ' ' && !stretches.some(([, start, end]) => start <= col + i && col + i < end)) return false;
  }
  return line.length > 1;
}
