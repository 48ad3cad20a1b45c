import { DAY, HOUR } from '../../src/domain/duration.ts';
import { printable, readLogLine } from '../../src/reading/logs/line.ts';
import { byPoll, type Recording, type Sample, UNDATED } from './recording.ts';

/** As many lines as the tracker asks a relay for. */
const SLICE_LINES = 100;

/** A plain or JSON-lines log. Its own timestamps set the clock; without any, no time passes. */
export function readLog(text: string[]): Recording {
  const lines = text.slice(0, text.findLastIndex((line) => line.trim()) + 1);
  const stamps = lines.map((line) => readLogLine(printable(line)).at);
  const known = stamps.filter((stamp) => stamp !== undefined);
  const [first] = known;
  // A few times among many lines are only something that the program printed.
  if (first === undefined || known.length < lines.length / 5) {
    return { startedAt: UNDATED, timed: false, samples: () => slices(lines) };
  }

  // A time of day alone is read as one on the first day of 1970, and starts again at midnight.
  const dated = first >= 2 * DAY;
  let at = 0;
  const timed = lines.map((line, index) => {
    const stamp = stamps[index];
    if (stamp !== undefined && stamp >= 2 * DAY === dated) {
      const days = dated ? 0 : Math.ceil((at + first - stamp - 12 * HOUR) / DAY);
      at = Math.max(at, stamp + days * DAY - first);
    }
    return { at, line };
  });
  return {
    startedAt: dated ? first : UNDATED + first,
    timed: true,
    samples: (pollInterval) => polls(timed, pollInterval),
  };
}

/** The last slice is a whole one, so that a saved screen is read in one piece. */
function* slices(lines: string[]): Generator<Sample> {
  let at = 0;
  for (let end = lines.length % SLICE_LINES || SLICE_LINES; end <= lines.length; end += SLICE_LINES) {
    yield { at: at++, seen: { logTail: lines.slice(Math.max(0, end - SLICE_LINES), end) } };
  }
}

function* polls(lines: { at: number; line: string }[], pollInterval: number): Generator<Sample> {
  for (const { at, items } of byPoll(lines, pollInterval))
    yield { at, seen: { newLogLines: items.map(({ line }) => line) } };
}
