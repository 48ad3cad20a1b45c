import type { SentMessage } from '../../domain/observation.ts';
import { attemptOf, causeOf, resumesByItself } from '../failure.ts';
import { splitInjected } from '../injected.ts';
import { readSpinner } from '../meters.ts';
import { afterShellPrompt, FAREWELL, KEY_HINT, OPTION, readDialog, waitsForKey } from '../prompts.ts';
import type { Dialog, Failure, Signs } from '../signs.ts';
import { RULE } from '../terminal/rows.ts';
import { type LogLine, readLogLine } from './line.ts';

/** A line of an unknown program's output, or a message that was typed into it. */
export type Item = { kind: 'line' | 'prompt'; text: string } | { kind: 'ours'; text: string; ref?: string };

export interface PlainView {
  items: Item[];
  /** The line that the cursor is on, which may still change. */
  unfinished?: string;
  signs: Signs;
}

/** What a scripted agent prints to tell the broker that it may be given its task. */
const BROKER_HANDSHAKE = '->pty:ready';
const PROMPT = /^[\w-]{0,20}(?:>|>>>|❯|›)$/;
const DRAFT = /^(?:[\w-]{0,19}\w)?(?:>|>>>|❯|›) (\S.*)/;
/** A question that waits on its own line, perhaps with a default answer after it. */
const OPEN_QUESTION = /[:?](?: [[(][^\])]{0,60}[\])])?$/;
const TURN_OVER = /^[✻✽✶✢▸]? ?[A-Z]\S+ for \d+[hms]/;
const BANNER =
  /^\W{0,6}(?:(?:Error: )?(?:API Error|You['’]ve (?:hit|reached) your)|(?:[\w-]+ ){1,3}limit reached|Invalid API key|Not logged in|Please run \/login|OAuth token has|(?:Your c|C)redit balance|Quota exceeded|Prompt is too long|Autocompact is thrashing|Codex ran out of room|Reconnecting\.{3} \d+\/|stream disconnected|\d{3} .{1,80} · retrying)/i;
const PROVIDER =
  /\b(?:anthropic|openai|gemini)\b|api[ _-]?key|(?:rate_limit|overloaded|authentication)_error|RateLimitError|insufficient_quota|context_length_exceeded|rate limit (?:reached|exceeded)|credit balance/i;

/** Reads a log, or the screen of a program that has no profile. `cursorOnLast`: its last line has not been ended. */
export function readPlain(printed: readonly string[], cursorOnLast: boolean, sent: readonly SentMessage[]): PlainView {
  const all = itemsOf(printed.join('\n'), sent);
  const last = all.at(-1);
  const lines = all.slice(-14).map((item) => (item.kind === 'line' ? item.text : '>'));
  const signs = signsOf(lines, cursorOnLast);
  const settled = cursorOnLast ? all.slice(0, -1) : all;
  const items = settled.filter(({ kind, text }) => kind !== 'line' || !PROMPT.test(text.trim()));
  const writing = cursorOnLast && last?.kind === 'line' && !signs.atPrompt && !signs.shell;
  return { items, unfinished: writing ? last.text : undefined, signs };
}

function itemsOf(text: string, sent: readonly SentMessage[]): Item[] {
  const items: Item[] = [];
  let relayed = false;
  for (const piece of splitInjected(text, sent)) {
    if (piece.kind === 'relay') relayed = true;
    if (piece.kind === 'ours') items.push({ kind: 'ours', text: piece.ref ?? '', ref: piece.ref });
    if (piece.kind !== 'text') continue;
    for (const line of piece.text.split('\n')) {
      if (!line.trim() || RULE.test(line) || line.trim() === BROKER_HANDSHAKE) continue;
      items.push({ kind: relayed ? 'prompt' : 'line', text: line });
      relayed = false;
    }
  }
  return items;
}

function signsOf(lines: string[], cursorOnLast: boolean): Signs {
  const parsed = lines.map(readLogLine);
  const rows = parsed.map(({ message }) => message.replace(/^[│┃]|[│┃]$/g, '').trim());
  const last = rows.at(-1) ?? '';
  const typedAtShell = afterShellPrompt(lines.at(-1) ?? '');
  if (typedAtShell === '' || (typedAtShell && cursorOnLast && !/^[#%]/.test(last))) {
    const died = parsed.slice(-4, -1).some(({ kind, message }) => FAREWELL.test(message) || /fatal|trace/.test(kind));
    return { busy: false, atPrompt: false, shell: died ? 'quit' : 'bare' };
  }

  if (typedAtShell && !/^[#%]/.test(last)) return { busy: true, atPrompt: false, command: { action: typedAtShell } };

  const dialog = dialogIn(rows.filter(Boolean), cursorOnLast);
  if (dialog) return { busy: false, atPrompt: false, dialog };
  const draft = cursorOnLast ? DRAFT.exec(last)?.[1] : undefined;
  const spinner = parsed
    .slice(-5)
    .findLast(({ kind, message }) => kind === 'spinner' && (message === last || /esc to/.test(message)));
  const failure = failureIn(parsed);
  return {
    busy: spinner !== undefined,
    atPrompt: PROMPT.test(last) || draft !== undefined,
    draft: draft === undefined ? undefined : { whose: 'person', text: draft },
    failure,
    ...(spinner && readSpinner(spinner.message)),
  };
}

function dialogIn(rows: string[], cursorOnLast: boolean): Dialog | undefined {
  const last = rows.at(-1) ?? '';
  const text = rows.slice(-8).join('\n');
  const options = rows.slice(-8).filter((row) => OPTION.test(row)).length;
  const endsInOptions = rows.slice(-2).some((row) => OPTION.test(row));
  const asksForChoice = options >= 2 && endsInOptions && /\b(?:select|choose|pick|choice)\b|\?$/im.test(text);
  if (
    !PROMPT.test(last) &&
    (OPTION.test(last) || KEY_HINT.test(last) || /\?|esc to cancel$/.test(last) || waitsForKey(last))
  ) {
    const dialog = readDialog(rows.slice(-8));
    if (dialog) return dialog;
  }
  const awaitsAnswer = cursorOnLast && OPEN_QUESTION.test(last) && !DRAFT.test(last);
  return asksForChoice || awaitsAnswer ? { kind: 'question', text: asksForChoice ? text : last } : undefined;
}

/** Only the last thing printed counts, and only in a CLI's or a model provider's words. */
function failureIn(parsed: LogLine[]): Failure | undefined {
  const said = parsed.filter(
    ({ kind, message }) => kind !== 'trace' && !PROMPT.test(message) && !TURN_OVER.test(message),
  );
  const isBanner = (line?: LogLine): boolean =>
    line !== undefined && (BANNER.test(line.message) || (/error|fatal/.test(line.kind) && PROVIDER.test(line.message)));
  const [before, last] = [said.at(-2), said.at(-1)];
  const continues = /^(?:retrying|try again|continuing automatically|·|please (?:run|try))/i.test(last?.message ?? '');
  const banner = isBanner(last) ? [last] : continues && isBanner(before) ? [before, last] : [];
  const text = banner.map((line) => line?.message).join(' ');
  const retrying = /\bretrying\b|reconnecting/i.test(text);
  const condition = causeOf(text) ?? (/reconnecting|· retrying/i.test(text) ? 'api_errors' : undefined);
  return condition && { condition, text, selfRecovering: retrying || resumesByItself(text), attempt: attemptOf(text) };
}
