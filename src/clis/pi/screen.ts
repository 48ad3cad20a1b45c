import type { CliProfile } from '../../reading/terminal/profile.ts';

/** In the footer, as in "0.1%/200k (auto)". */
const GAUGE = /(?:\d%|\?)\/[\d.]+[kM]\b/;
const LINE = /^─{8,}$|^─{2,} (.+?) ─{2,}$/;
const CALL = /^(?:\$ \S|(?:read|write|edit|grep|find|ls) \S+(?: in \S+)?$)/;

export const screen: CliProfile = {
  name: 'pi',
  prepare,
  signature: /^⎸ /,
  welcome: /^. (?:Pi can explain its own|Press ctrl\+o to show)/,
  input: /^❯/,
  ruled: true,
  placeholder: /(?!)/,
  spinner: /^[⠀-⣿] /,
  busyHint: /(?!)/,
  retrying: /\bRetrying \(\d/,
  chrome: /^● (?:Warning: |If this looks like a pi bug)|^ +(?:Took [\d.]+m?s$|If this looks like a pi bug)/,
  heads: [
    ['interrupted', /^● (Operation aborted)$/],
    ['notice', /^● (Error: .*)/],
    ['call', /^▸ (?:\$ )?(.*)/],
    ['say', /^● (.*)/],
  ],
  running: /^ +Elapsed [\d.]+m?s$/,
};

/** Pi marks nothing but by colour. Its input box is the rows between two rules, and the upper one holds the spinner. */
function prepare(rows: string[]): string[] {
  const bottom = rows.findLastIndex((row) => LINE.test(row));
  const top = rows.findLastIndex((row, at) => at < bottom && LINE.test(row));
  const gauge = rows.findLastIndex((row) => GAUGE.test(row));
  if (top < 0 || gauge < bottom) return rows;
  const isDialog = rows
    .slice(top, bottom)
    .some((row) => /^ .*\b(?:enter|escape\S*) (?:select|submit|cancel)\b/.test(row));
  const spinner = /[⠀-⣿] .*/.exec(LINE.exec(rows[top] ?? '')?.[1] ?? '')?.[0];
  const marked = markEntries(rows.slice(0, top));
  return rows.map((row, at) => {
    if (at === top - 1 && spinner) return spinner;
    if (at < top) return marked[at] ?? '';
    if (at === gauge) return `⎸ ${row}`;
    // The rule under a dialog would be taken for its start.
    if (at === top || at === bottom) return isDialog && at === bottom ? '' : '────────';
    return at === top + 1 && !isDialog ? `❯${row}` : row;
  });
}

/** A prompt cannot be told from a reply, so both are read as words. A command's output ends at the time that it took. */
function markEntries(rows: string[]): string[] {
  let outputEnd = -1;
  return rows.map((row, at) => {
    const text = row.trim();
    if (!text || at <= outputEnd || rows[at - 1]) return text && `  ${text}`;
    if (!CALL.test(text)) return `● ${text}`;
    if (text.startsWith('$')) outputEnd = rows.findIndex((each, i) => i > at && /^ (?:Took|Elapsed) \d/.test(each));
    return `▸ ${text}`;
  });
}
