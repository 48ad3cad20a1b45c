import * as z from 'zod';
import { SECOND } from '../../src/domain/duration.ts';
import { parseJson } from '../../src/domain/json.ts';
import { type TerminalSize, TerminalStream } from '../../src/reading/terminal/render.ts';
import { byPoll, type Recording, RecordingError, type Sample, UNDATED } from './recording.ts';

const side = z.number().int().positive();
const headerSchema = z.object({
  version: z.number(),
  width: side.optional(),
  height: side.optional(),
  term: z.object({ cols: side, rows: side }).optional(),
  timestamp: z.number().min(0).max(1e11).nullish(),
  duration: z.number().min(0).nullish(),
});
const eventSchema = z.tuple([z.number().min(0), z.string(), z.unknown()]);

interface CastEvent {
  at: number;
  code: string;
  data: string;
}

/** An asciicast, version 2 or 3. Undefined if the text is something else. */
export function readCast(lines: string[]): Recording | undefined {
  const start = lines.findIndex((line) => line.trim());
  const first = parseJson(lines[start] ?? '');
  if (!(first instanceof Object && 'version' in first && ('width' in first || 'term' in first))) {
    const isDamaged = first === undefined && /^\{ ?"version": ?\d, ?"(?:width|term)/.test(lines[start] ?? '');
    if (isDamaged || eventSchema.safeParse(first).success)
      throw new RecordingError('its asciicast header is missing or cut short');
    return undefined;
  }
  const header = headerSchema.safeParse(first).data;
  const [cols, rows] = [header?.term?.cols ?? header?.width, header?.term?.rows ?? header?.height];
  if (!header || !cols || !rows) throw new RecordingError('its asciicast header has no usable size or start time');
  if (header.version !== 2 && header.version !== 3) {
    throw new RecordingError(`it is asciicast version ${header.version}; only versions 2 and 3 are read`);
  }
  const events = readEvents(lines, start, header.version === 3);
  const length = Math.max(events.at(-1)?.at ?? 0, Math.round((header.duration ?? 0) * SECOND));
  return {
    startedAt: header.timestamp ? header.timestamp * SECOND : UNDATED,
    timed: true,
    samples: (pollInterval) => play(byPoll(events, pollInterval, length), { cols, rows }),
  };
}

/** Version 3 gives each event's time from the one before, and version 2 from the start. */
function readEvents(lines: string[], headerAt: number, relative: boolean): CastEvent[] {
  const events: CastEvent[] = [];
  const last = lines.findLastIndex((line) => line.trim());
  let seconds = 0;
  for (const [index, line] of lines.entries()) {
    if (index <= headerAt || !line.trim() || line.startsWith('#')) continue;
    const event = eventSchema.safeParse(parseJson(line)).data;
    // A recorder that was killed leaves its last line unfinished.
    if (!event && index === last) break;
    if (!event) throw new RecordingError(`line ${index + 1} is not an asciicast event: expected [time, code, data]`);
    seconds = relative ? seconds + event[0] : Math.max(seconds, event[0]);
    events.push({ at: Math.round(seconds * SECOND), code: event[1], data: String(event[2]) });
  }
  return events;
}

async function* play(polls: Iterable<{ at: number; items: CastEvent[] }>, size: TerminalSize): AsyncGenerator<Sample> {
  const terminal = new TerminalStream(size);
  let exited = false;
  try {
    for (const { at, items } of polls) {
      let output = '';
      for (const { code, data } of items) {
        if (code === 'o') output += data;
        if (code === 'x') exited = true;
        const resized = code === 'r' && /^(\d+)x(\d+)$/.exec(data);
        if (!resized) continue;
        await terminal.write(output);
        terminal.resize({ cols: Number(resized[1]), rows: Number(resized[2]) });
        output = '';
      }
      if (output) await terminal.write(output);
      yield { at, seen: { screen: terminal.screen(), process: exited ? 'exited' : 'running' } };
    }
  } finally {
    terminal.dispose();
  }
}
