import type { DialogKeys } from '../../clis/dialogs.ts';
import type { Dialog } from '../../domain/dialog.ts';
import type { Screen } from '../../domain/observation.ts';

/** A dialog on a screen, and the digits that answer it. */
export interface Menu {
  dialog: Dialog;
  /** For a permission or a plan, the one that allows. For a question, one for each option. */
  digits: number[];
  /** The same for as long as this very dialog shows. The conversation above it tells one asking from the next. */
  fingerprint: string;
}

interface Option {
  digit: number;
  label: string;
  description?: string;
  isMarked: boolean;
}

const OPTION = /^ {0,2}([❯›] | {2})([1-9])\. (\S.*)/;
const RULE = /^[─╌]{8}/;
/** Rows of hints that may follow a menu. An input box, which follows a menu that the agent only printed, is none. */
const MAX_FOOTER_ROWS = 3;

/** Undefined unless the screen ends in a menu that these keys are known to answer. */
export function readMenu({ lines }: Screen, keys: DialogKeys): Menu | undefined {
  const rows = lines.slice(0, lines.findLastIndex(Boolean) + 1);
  const first = rows.findLastIndex((row) => OPTION.exec(row)?.[2] === '1');
  const options = first < 0 ? undefined : optionsIn(rows.slice(first));
  if (!options) return undefined;

  const top = keys.top(rows.slice(0, first));
  const body = rows.slice(Math.max(top, 0), first).filter((row) => !RULE.test(row));
  const cut = top < 0 || rows.slice(top).some((row) => keys.cut.test(row));
  // Dots blink and timers count in the conversation.
  const before = rows.slice(0, Math.max(top, 0)).join('').replace(/\P{L}/gu, '');
  const fingerprint = JSON.stringify([before, body, options.map(({ label }) => label)]);
  const indent = Math.min(...body.filter(Boolean).map((row) => row.search(/\S/)));
  const textOf = (some: string[]): string =>
    some
      .map((row) => row.slice(indent))
      .join('\n')
      .replace(/\n{3,}/g, '\n\n')
      .trim();

  if (keys.question?.test(body[0] ?? '')) {
    const answers = options.filter(({ label }) => !keys.notAnswer?.test(label));
    // A digit only ticks a box, and is typed as text while the mark is on "Type something".
    if (answers.some(({ label }) => /^\[.\]/.test(label)) || !answers.some(({ isMarked }) => isMarked))
      return undefined;
    const questions = [{ text: textOf(body.slice(1)), options: answers, multiple: false }];
    const dialog: Dialog = { kind: 'question', text: '', questions, cut, textless: true };
    return { dialog, digits: answers.map(({ digit }) => digit), fingerprint };
  }
  const asks = (pattern: RegExp | undefined): boolean => body.some((row) => pattern?.test(row));
  const allow = options.find(({ label }) => keys.allow.test(label));
  if (!allow || !(asks(keys.permission) || asks(keys.plan))) return undefined;
  const kind = asks(keys.permission) ? 'permission' : 'plan';
  // A plan's last option is a text field.
  if (kind === 'plan' && options.at(-1)?.isMarked) return undefined;
  return { dialog: { kind, text: textOf(body), cut, textless: true }, digits: [allow.digit], fingerprint };
}

function optionsIn(rows: string[]): Option[] | undefined {
  const options: Option[] = [];
  let footerRows = 0;
  for (const row of rows.filter(Boolean)) {
    const [, mark, digit, label] = OPTION.exec(row) ?? [];
    const last = options.at(-1);
    if (digit === String(options.length + 1) && label && footerRows === 0) {
      options.push({ digit: Number(digit), label, isMarked: mark?.trim() !== '' });
    } else if (last && footerRows === 0 && /^ {5}/.test(row)) {
      last.description = `${last.description ?? ''} ${row.trim()}`.trim();
    } else if (/^\S/.test(row) || ++footerRows > MAX_FOOTER_ROWS) return undefined;
  }
  return options.length > 1 && options.filter(({ isMarked }) => isMarked).length === 1 ? options : undefined;
}
