import { hash, oneLine } from '../../domain/text.ts';
import { contentKey, keep, LINE_CHARS } from '../keep.ts';
import type { OutputCursor } from '../output.ts';
import type { OutputEvent } from '../signs.ts';
import type { Entry } from './entries.ts';

/** An edit drawn as a count of lines, without the lines: "Edit a.ts → Accepted (+2, -1)". */
const COUNTED_EDIT = /→ Accepted \(\+\d/;
/** A row that counts calls, as in "Ran 3 commands", has no content of its own. */
const COUNTED_CALLS = /^(?:Ran|Running|Explored|Read|Searched for) (?:\d|files)/;
const TO_DO = /^(?:([☐□◻◼])|[☒☑✔✓]) (\S.*)/;

function contentOf(action: string[], output: string, lastLines: number, counts: boolean): OutputEvent {
  const lines = [
    ...action.map((text) => text.replace(/^(?:Running|Ran) /, '')),
    ...output.split('\n').slice(-lastLines),
  ];
  return { kind: 'content', keys: lines.filter(Boolean).map(contentKey), counts };
}

/** A call that has finished. `say`: the words that led to it. */
export function callEvents(cursor: OutputCursor, call: Entry, say: string | undefined): OutputEvent[] {
  const { text: action, output, failed, tool: kind } = call;
  const seen = contentOf([action], output, 10, false);
  if (!output) return [seen, ...hiddenCallEvents(cursor, call, say)];
  cursor.hidden = undefined;
  const rows = output.split('\n').flatMap((row) => [TO_DO.exec(row) ?? []].filter(({ length }) => length > 0));
  const items = rows.map(([, open, text = '']) => ({ id: text, text, done: !open }));
  // A test runner prints ticks too, but never an empty box.
  if (kind !== 'plan' && items.every(({ done }) => done))
    return [seen, { kind: 'result', step: { say, action, output, failed, kind } }];
  return [seen, { kind: 'plan', items }, { kind: 'result', step: { say, action, output, kind: 'plan' } }];
}

/** A call that is still being drawn is no step yet, but a new one, or new output from it, is progress. */
export function drawnCallEvents(cursor: OutputCursor, call: Entry): OutputEvent[] {
  const { text, output } = call;
  const content = contentOf(COUNTED_CALLS.test(text) ? [] : [text], output, 3, true);
  return [{ kind: 'drawing', action: text }, ...foldedCallEvents(cursor, call), content];
}

/** With no output to go by, two calls are told apart by the words that lead to them. */
function hiddenCallEvents(cursor: OutputCursor, call: Entry, say: string | undefined): OutputEvent[] {
  const before = cursor.hidden;
  const action = keep(call.text.replace(/^Thought for [\dhms ]+, /, ''), LINE_CHARS);
  const words = say && keep(oneLine(say), LINE_CHARS);
  const key = contentKey(`${words} ${action}`);
  const keys = before?.keys ?? [];
  const repeats = words && keys.includes(key) ? (before?.repeats ?? 0) + 1 : 0;
  cursor.hidden = { action, say: words, failed: call.failed, keys: [...keys, key].slice(-10), repeats };

  // Failures with other work between them may each be a different error.
  const failedAgain = call.failed && before?.failed && before.action === action;
  const unnamed = call.kind === 'summary' || COUNTED_EDIT.test(action);
  if (unnamed && !words && !failedAgain && before?.action === action) return [{ kind: 'drawing', action }];
  const told = unnamed && words && !call.failed ? `${action}: ${words}` : action;
  return [{ kind: 'result', step: { say, action: told, failed: failedAgain || undefined, kind: call.tool } }];
}

/** A row that folds many calls names only the last. Seen to fail again and again, that is one call being retried. */
function foldedCallEvents(cursor: OutputCursor, call: Entry): OutputEvent[] {
  if (!call.folded || !call.failed) return [];
  const [key, count, before] = [hash(call.text), call.folded, cursor.folded];
  cursor.folded = { key, count };
  const length = before?.key === key ? Math.min(2, count - before.count) : 1;
  return Array.from({ length }, () => hiddenCallEvents(cursor, call, undefined)).flat();
}
