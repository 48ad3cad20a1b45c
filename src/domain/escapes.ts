import stripAnsi from 'strip-ansi';

/** Without a terminal's escape sequences, or any control character but tab and newline. */
export function stripEscapes(text: string): string {
  return stripAnsi(text).replace(/[^\P{Cc}\t\n]|\ufeff/gu, '');
}
