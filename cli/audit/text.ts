import type { Condition } from '../../src/domain/analysis.ts';
import { clip, oneLine, plural } from '../../src/domain/text.ts';
import { tokensIn } from '../../src/domain/usage.ts';
import { wordsFor } from '../../src/messages/conditions.ts';
import { dollars, timeSpent } from '../../src/messages/report.ts';
import type { AuditResult } from './audit.ts';
import { type Cause, LONGEST_WAIT_MS } from './watch.ts';

const SHOWN = 3;

const CAUSES: Record<Cause, string> = {
  person: 'Waiting for a person',
  provider: 'The API, a limit or sign-in',
  stall: 'Stalls and hangs',
  error: 'Errors',
  loop: 'Loops',
  open_call: 'A call hung, or awaiting approval',
};

const dayOf = (at: number | null): string => new Date(at ?? 0).toLocaleDateString('en-GB', { dateStyle: 'medium' });

/** Columns that line up, under a title. Nothing if there are no rows. */
function table(title: string, rows: string[][]): string[] {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const lines = rows.map((row) => `  ${row.map((cell, column) => cell.padEnd(width(column))).join('  ')}`.trimEnd());
  return rows.length > 0 ? ['', title, ...lines] : [];
}

function partsOf(conditions: AuditResult['lost'][number]['conditions']): string {
  const parts = (Object.entries(conditions) as [Condition, number][]).sort(([, a], [, b]) => b - a).slice(0, 2);
  if (parts.length < 2) return '';
  return parts.map(([condition, ms]) => `${wordsFor(condition).label.toLowerCase()} ${timeSpent(ms)}`).join(', ');
}

function costLines({ usage, knownCostUsd, models }: AuditResult): string[] {
  const tokens = tokensIn(usage).toLocaleString('en', { notation: 'compact' });
  const shown = models.filter(({ usage }, place) => place < SHOWN || usage.costUsd === null).slice(0, 2 * SHOWN);
  return table(
    `Cost: ${dollars(knownCostUsd)}${usage.costUsd === null ? '+' : ''} API-equivalent, for ${tokens} tokens`,
    shown.map(({ model, usage: { costUsd } }) => [
      clip(oneLine(model), 40) || 'unnamed model',
      costUsd === null ? 'price unknown' : dollars(costUsd),
    ]),
  );
}

function trackerLines({ tracker }: AuditResult): string[] {
  const { escalate: alert, remind: reminder, interrupt, restart, afterActingMs } = tracker;
  const deeds = Object.entries({ alert, reminder, interrupt, restart }).filter(([, count]) => count > 0);
  if (deeds.length === 0) return ['', 'The tracker would have done nothing.'];
  return [
    '',
    `What the tracker would have done: ${deeds.map(([noun, count]) => plural(count, noun)).join(', ')}.`,
    ...(afterActingMs > 0 ? [`${timeSpent(afterActingMs)} of the lost time came after it would have stepped in.`] : []),
  ];
}

function leftOut({ skipped, damagedLines }: AuditResult): string[] {
  const parts = [
    skipped.length > 0 && plural(skipped.length, 'file'),
    damagedLines > 0 && plural(damagedLines, 'damaged line'),
  ];
  if (!parts.some(Boolean)) return [];
  const [first] = skipped;
  return [
    '',
    `Left out: ${parts.filter(Boolean).join(' and ')}.`,
    ...(first ? [oneLine(`${first.path}: ${first.reason}`)] : []),
  ];
}

export function auditText(result: AuditResult, home: string): string {
  const { sessions, from, to, workingMs, lostMs, lost, longest, suggestions } = result;
  const days = [...new Set([dayOf(from), dayOf(to)])].join(' to ');
  const short = (path: string): string => oneLine(path.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path);
  return [
    `${plural(sessions, 'session')}, ${days}. Agents worked ${timeSpent(workingMs)} and lost ${lostMs ? timeSpent(lostMs) : 'no time'}.`,
    ...table(
      `Time lost, with each wait counted up to ${timeSpent(LONGEST_WAIT_MS)}`,
      lost.map(({ cause, ms, count, conditions }) => [
        CAUSES[cause],
        timeSpent(ms),
        plural(count, 'time'),
        partsOf(conditions),
      ]),
    ),
    ...table(
      'The longest',
      longest
        .slice(0, SHOWN)
        .map(({ ms, condition, from, path }) => [timeSpent(ms), wordsFor(condition).label, dayOf(from), short(path)]),
    ),
    ...costLines(result),
    ...trackerLines(result),
    ...table(
      'Settings to consider. Nothing has been changed',
      suggestions.map(({ key, value, current, reason }) => [
        `"${key}": ${JSON.stringify(value)}`,
        `now ${current ?? 'unset'}; ${reason}`,
      ]),
    ),
    ...leftOut(result),
  ].join('\n');
}
