import { homedir } from 'node:os';
import { describePlace, type Place } from '../../src/domain/place.ts';
import { oneLine } from '../../src/domain/text.ts';

/** Control characters but for line breaks and tabs, and the marks that reorder or hide text. */
const UNPRINTABLE = /[^\P{Cc}\n\t]|[\u200b\u2028\u2029\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;

/** An agent's text, whole, for a person's terminal. What could drive the terminal is shown as an escape, not dropped. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(UNPRINTABLE, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}

/** JSON itself escapes only the first 32 control characters, and terminals obey the later ones too. */
export function printableJson(value: unknown): string {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(UNPRINTABLE, (char) => char.split('').map(escaped).join(''));
}

/** One line a row, in columns. */
export function table(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map(oneLine));
  const widths = cells[0]?.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0))) ?? [];
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

export function shortPath(path: string): string {
  return `${path}/`.startsWith(`${homedir()}/`) ? `~${path.slice(homedir().length)}` : path;
}

export function shortPlace(place: Place | undefined): string {
  return place ? describePlace({ ...place, cwd: shortPath(place.cwd) }) : '';
}

/** For a command that a person may paste into a shell. */
export function shellWord(text: string): string {
  return /^[\w./:-]+$/.test(text) ? text : `'${oneLine(text).replaceAll("'", `'\\''`)}'`;
}
