import type { LogLine } from '../../reading/logs/line.ts';
import type { OutputMemory } from '../memory.ts';
import { keep, LINE_CHARS } from './keep.ts';

/** An error is behind the agent once this many new lines, or this many of any kind, have followed it. */
const FORGET_AFTER = { news: 3, lines: 40 };
const MAX_ERRORS = 5;
const MAX_STALE = 60;
const RECOVERY = /\b(?:succeeded|recovered|reconnected|all tests pass\w*|0 failed)\b/i;
const WAITING = /\b(?:wait|poll|sleep|heartbeat|alive|health|idle|pending|still|running|watching|ping|tick)/i;

/** Follows which lines of a log keep coming back. */
export function trackRepeats(output: OutputMemory, { kind, message }: LogLine, key: number, isNew: boolean): void {
  if (kind === 'trace' || kind === 'quiet') return;
  const isError = kind === 'error' || kind === 'fatal';
  const again = output.errors.find((error) => error.key === key);
  const others = output.errors.filter((error) => error !== again);
  for (const error of others) {
    error.linesSince++;
    if (isNew) error.newsSince++;
  }
  const recovered = !isError && RECOVERY.test(message);
  output.errors = others.filter(
    ({ newsSince, linesSince }) => !recovered && newsSince <= FORGET_AFTER.news && linesSince <= FORGET_AFTER.lines,
  );
  if (isError) {
    const [text, count, varied] = [
      again?.text ?? keep(message, LINE_CHARS),
      (again?.count ?? 0) + 1,
      Boolean(again?.newsSince),
    ];
    output.errors = [...output.errors, { key, text, count, varied, linesSince: 0, newsSince: 0 }].slice(-MAX_ERRORS);
  }

  if (kind === 'fatal') output.fatal = { text: keep(message, LINE_CHARS), linesSince: 0 };
  else if (output.fatal && (recovered || (!isError && ++output.fatal.linesSince >= FORGET_AFTER.news)))
    output.fatal = undefined;

  output.stale = [...(isNew ? [] : output.stale), key].slice(-MAX_STALE);
  const count = output.stale.filter((each) => each === key).length;
  if (isNew) output.repeated = undefined;
  else if (count > (output.repeated?.count ?? 1) && /\S \S+ \S/.test(message) && !WAITING.test(message)) {
    output.repeated = { text: keep(message, LINE_CHARS), count };
  }
}
