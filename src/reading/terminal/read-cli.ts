import { PROFILES } from '../../clis/index.ts';
import type { Screen, SentMessage } from '../../domain/observation.ts';
import { oneLine } from '../../domain/text.ts';
import { attemptOf, causeOf, resumesByItself } from '../failure.ts';
import { contextLeftIn, readSpinner } from '../meters.ts';
import { afterShellPrompt, readDialog, waitsForKey } from '../prompts.ts';
import type { Failure, Signs } from '../signs.ts';
import { type Entry, readEntries } from './entries.ts';
import { draftIn, findInputBox, type InputBox } from './input-box.ts';
import type { CliProfile } from './profile.ts';
import { MAX_ROWS, mendWords, RULE, withoutBorders } from './rows.ts';

export interface CliView {
  signs: Signs;
  entries: Entry[];
}

/** Reads the screen of a known agent CLI. `expected` names the one that the agent is thought to run. */
export function readCli(
  screen: Screen,
  expected: string | undefined,
  sent: readonly SentMessage[],
): CliView | undefined {
  const first = screen.lines.findLastIndex(Boolean) - MAX_ROWS;
  const plain = screen.lines.map((row, i) => (i > first ? withoutBorders(row) : ''));
  const candidates = PROFILES.toSorted((a, b) => Number(b.name === expected) - Number(a.name === expected));
  const prepared = candidates.map((profile) => ({ profile, rows: profile.prepare?.(plain) ?? plain }));

  for (const { profile, rows } of prepared) {
    const box = findInputBox(rows, profile);
    if (!box) continue;
    const ruled = RULE.test(rows[box.row - 1] ?? '');
    const known = (ruled && profile.name === expected) || rows.some((row) => profile.signature.test(row));
    if (known) return readFrame(screen, rows, box, profile, sent);
  }
  const drawn =
    prepared.find(({ profile }) => profile.name === expected) ??
    prepared.find(({ profile, rows }) => rows.some((row) => profile.signature.test(row)));
  return drawn && readUnderDialog(plain, drawn.rows, screen.cols, drawn.profile);
}

function readFrame(
  screen: Screen,
  rows: string[],
  box: InputBox,
  profile: CliProfile,
  sent: readonly SentMessage[],
): CliView {
  const { above, queued } = splitQueue(rows.slice(0, box.row), profile);
  const spinnerRow = findSpinner(above, screen.cols, profile);
  const entries = readEntries(mendWords(above.slice(0, spinnerRow), screen.cols), profile);
  entries.push(...queued);
  if (box.overdrawn) return { entries, signs: { cli: profile.name, busy: false, atPrompt: false, shell: 'quit' } };

  const spinner = oneLine(
    above
      .slice(spinnerRow)
      .filter((row) => !profile.chrome.test(row) && !RULE.test(row))
      .join(' '),
  );
  // Some hints are set against the right edge, just above the box.
  const hints = above.slice(-3).filter((row) => /^ {20}/.test(row));
  const footer = oneLine([...hints, ...box.footer.filter((row) => !RULE.test(row))].join(' '));
  const busy = spinner !== '' || profile.busyHint.test(footer);
  const last = entries.findLast((entry) => !entry.queued);
  const status = `${last?.kind === 'turn_end' ? last.text : ''} ${footer}`;
  const background = profile.background?.find(([, pattern]) => pattern.test(status))?.[0];
  const signs: Signs = {
    cli: profile.name,
    busy,
    background,
    dialog: bannerDialog(above),
    atPrompt: true,
    draft: draftIn(box, screen, profile, sent),
    failure: busy ? retryIn([spinner, footer], last, profile) : bannerIn(entries, hints, box.footer),
    ...((busy || background) && readSpinner(spinner || footer)),
    countsPerStep: profile.countsPerStep,
    contextPercentLeft: contextLeftIn(footer, profile.reservedTokens),
    compacting: busy && (/^\S? ?(?:Compacting|Compressing) (?:con|chat)/.test(spinner) || last?.text === 'Compaction'),
    command: busy ? openCommand(entries, spinner) : undefined,
    showsWelcome: rows.some((row) => profile.welcome.test(row)),
  };
  return { signs, entries };
}

/** Queued messages are nobody's words yet, and would hide the spinner above them. */
function splitQueue(rows: string[], { queue }: CliProfile): { above: string[]; queued: Entry[] } {
  const below = rows.findLastIndex((row) => /^\S/.test(row) && !RULE.test(row) && !queue?.test(row));
  const start = rows.findIndex((row, at) => at > below && queue?.test(row));
  if (start < 0) return { above: rows, queued: [] };
  const messages = rows
    .slice(start)
    .filter((row) => row.startsWith(' '))
    .join('\n')
    .split('↳')
    .slice(1);
  return {
    above: rows.slice(0, start),
    queued: messages.map((text) => ({ kind: 'prompt', text, output: '', queued: true })),
  };
}

/** A box just above the input box, such as "Waiting for team lead approval", is a dialog that is answered elsewhere. */
function bannerDialog(above: readonly string[]): Signs['dialog'] {
  const rows = above.filter(Boolean);
  const bottom = rows.findLastIndex((row) => /^ ?╰/.test(row));
  if (bottom < 0 || bottom < rows.length - 2) return undefined;
  const inside = rows.slice(rows.findLastIndex((row, at) => at < bottom && /^ ?╭/.test(row)) + 1, bottom);
  const isApproval = /^\W*(?:waiting for|awaiting) .{0,40}(?:approval|permission|confirmation)/i.test(inside[0] ?? '');
  return isApproval ? { kind: 'permission', text: inside.map((row) => row.trim()).join('\n') } : undefined;
}

/** The spinner is the last thing above the box, apart from its own indented notes. */
function findSpinner(rows: readonly string[], cols: number, profile: CliProfile): number {
  for (let i = rows.length - 1; i >= 0; i--) {
    const row = rows[i] ?? '';
    const reachesEdge = cols > 0 && row.length >= cols - 1;
    if (profile.spinner?.test(row) || (reachesEdge && profile.cutSpinner?.test(row))) return i;
    if (/^\S/.test(row) && !RULE.test(row) && !profile.chrome.test(row)) break;
  }
  return rows.length;
}

function retryIn(status: string[], last: Entry | undefined, profile: CliProfile): Failure | undefined {
  const remark = last && !last.cut && (last.kind === 'notice' || last.kind === 'error') ? [oneLine(last.text)] : [];
  const line = [...status, ...remark].find((text) => profile.retrying.test(text));
  if (!line) return undefined;
  const text = line.replace(/[■⬝]/g, ' ').replace(/^\W+/, '');
  return { condition: causeOf(text) ?? 'api_errors', text, selfRecovering: true, attempt: attemptOf(text) };
}

/** An error counts only while nothing has come after it: newer activity outranks older text. */
function bannerIn(entries: readonly Entry[], hints: string[], footer: string[]): Failure | undefined {
  const lastSaid = entries.findLastIndex(({ kind }) => kind !== 'error' && kind !== 'notice' && kind !== 'turn_end');
  const remarks = entries.slice(lastSaid + 1).filter((entry) => !entry.cut && entry.kind !== 'turn_end');
  const errors = remarks.filter(({ kind, text }) => kind === 'error' || (causeOf(text) && !isForewarning(text)));
  const standing = [...hints, ...footer].filter(
    (row) => resumesByItself(row) || /Not logged in|run \/login|^\s*⚠ .{0,20}limit reached/i.test(row),
  );
  const text = oneLine([...errors.map((entry) => entry.text), ...standing].join(' · '));
  if (!text) return undefined;
  return { condition: causeOf(text) ?? 'api_errors', text, selfRecovering: resumesByItself(text) };
}

function isForewarning(text: string): boolean {
  return /approaching|heads up|\d%|\bMCP\b|\bhook\b/i.test(text);
}

function openCommand(entries: readonly Entry[], spinner: string): Signs['command'] {
  const turn = entries.slice(entries.findLastIndex(({ kind }) => kind === 'say' || kind === 'turn_end') + 1);
  const call = turn.findLast((entry) => entry.running);
  if (!call) return /Waiting for background|Shell awaiting input/.test(spinner) ? { action: 'a command' } : undefined;
  const lastLine = call.output.split('\n').at(-1) ?? '';
  const action = call.text.replace(/^Running | \((?:\d+[hms] ?)+(?: · .{1,30})?\)$/g, '');
  return {
    action,
    waits: call.tool === 'wait' || call.tool === 'delegate' || undefined,
    asks: waitsForKey(lastLine) ? lastLine : undefined,
  };
}

function readUnderDialog(plain: string[], rows: string[], cols: number, profile: CliProfile): CliView | undefined {
  if (afterShellPrompt(plain.findLast(Boolean) ?? '') !== undefined) return undefined;
  const start = dialogStart(plain, rows, profile);
  const own = plain.slice(start).map((row) => row.replace(/[┃│]/g, ' ').trim());
  const dialog = readDialog(own.filter((row) => row && !RULE.test(row)));
  if (!dialog) return undefined;
  const entries = readEntries(mendWords(rows.slice(0, start), cols), profile);
  return { entries, signs: { cli: profile.name, busy: false, atPrompt: false, dialog } };
}

/** A dialog starts at its frame or, where it has none, after the last entry above its options. */
function dialogStart(plain: string[], rows: string[], profile: CliProfile): number {
  const inGutter = (at: number): boolean => /^\s*┃/.test(plain[at] ?? '');
  if (inGutter(plain.findLastIndex(Boolean))) return plain.findLastIndex((_, at) => inGutter(at) && !inGutter(at - 1));
  const option = plain.findLastIndex((row) => /^\s*[❯›>●] (?:1\.|\d\. |Yes|No(?! [a-z]))/.test(row));
  const above = rows.slice(0, option < 0 ? rows.length : option);
  const frame = above.findLastIndex((row) => /^(?: ?╭|─)─{8}/.test(row));
  const entry = above.findLastIndex(
    (row) => /^\S|^ {4}[▸⌕]/.test(row) && profile.heads.some(([, head]) => head.test(row)),
  );
  return frame > entry ? frame : entry + 1;
}
