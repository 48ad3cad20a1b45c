import { readFileSync, statSync } from 'node:fs';
import { plural } from '../../src/domain/text.ts';
import { type EventRecording, readEventRecording } from '../../src/reading/recording.ts';
import { decodeText } from '../config-file.ts';
import { readCases } from './cases.ts';
import { readCast } from './cast.ts';
import { readLog } from './log.ts';
import { readRaw } from './raw.ts';
import { byPoll, type Recording, RecordingError, UNDATED } from './recording.ts';
import { readSnapshot } from './snapshot.ts';

const MAX_FILE_MB = 400;
/** Keys that transcripts and hook streams have, and other programs' JSON logs do not. */
const TRANSCRIPT_KEY =
  /^\s*\{.{0,2000}?"(?:parentUuid|leafUuid|file-history-snapshot|session_meta|response_item|projectHash|hook_event_name)"/;
const READ_FAULTS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
};

/** The recordings in a file. Its kind is told from what it holds, never from its name. */
export function openRecordings(path: string): Recording[] {
  const text = readText(path);
  if (!text.trim()) throw new RecordingError('it is empty');
  if (text.slice(0, 4096).includes('\0')) throw new RecordingError('it is not a text file');
  const lines = text.split(text.includes('\n') ? /\r?\n/ : '\r');
  const cast = readCast(lines);
  if (cast) return [cast];
  const cases = readCases(lines);
  if (cases) return cases;
  const events = readEventRecording(text);
  if (events) return [fromEvents(events)];
  const snapshot = readSnapshot(text);
  if (snapshot) return [snapshot];
  if (/^[[{]\s*[\r\n]/.test(text) && /[\]}]\s*$/.test(text.slice(-100))) {
    throw new RecordingError('it is one JSON document; a cast, a case file or a JSON log has one value on each line');
  }
  if (/^\{\s*[\r\n]\s*"/.test(text) && !lines.some((line) => /^[}\]]/.test(line))) {
    throw new RecordingError('it is a JSON document that has been cut short');
  }
  if (lines.some((line) => TRANSCRIPT_KEY.test(line))) {
    throw new RecordingError("it looks like an agent CLI's transcript, but no message in it is whole JSON");
  }
  return [readRaw(text) ?? readLog(lines)];
}

function readText(path: string): string {
  try {
    if (statSync(path).size > MAX_FILE_MB * 2 ** 20) throw new Error(`it is larger than ${MAX_FILE_MB} MB`);
    return decodeRecording(readFileSync(path));
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new RecordingError(READ_FAULTS[code] ?? message);
  }
}

/** A recording that was cut off, or that holds a few stray bytes, is still UTF-8. */
function decodeRecording(bytes: Uint8Array): string {
  const text = new TextDecoder().decode(bytes);
  return /[^\0-\x7f\ufffd]/.test(text) && !text.slice(0, 4).includes('\0') ? text : decodeText(bytes);
}

function fromEvents({ cli, events, damaged, requests }: EventRecording): Recording {
  const first = events[0]?.at ?? 0;
  const startedAt = first > UNDATED / 2 ? first : UNDATED;
  const timed = events.map((event) => ({
    at: event.at - first,
    event: { ...event, at: event.at - first + startedAt },
  }));
  return {
    startedAt,
    timed: true,
    requests,
    warning: damaged[0]
      ? `left out ${plural(damaged.length, 'damaged line')}, the first at line ${damaged[0]}`
      : undefined,
    *samples(pollInterval) {
      for (const { at, items } of byPoll(timed, pollInterval))
        yield { at, seen: { cli, events: items.map(({ event }) => event) } };
    },
  };
}
