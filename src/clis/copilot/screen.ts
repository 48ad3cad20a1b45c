import type { CliProfile } from '../../reading/terminal/profile.ts';

export const screen: CliProfile = {
  name: 'copilot',
  prepare,
  signature:
    /Copilot v\d|\/ commands · \? help|@ files · # issues|\besc (?:esc|again to) (?:interrupt|edit prompt)|tell Copilot what|Copilot needs/,
  welcome: /Copilot v\d|Check for mistakes\.$|^ *▔{4}$/,
  input: /^[❯!](?: |$)/,
  ruled: true,
  placeholder: /^Type @ to mention/,
  // It says that it waits, and can be interrupted, for as long as a dev server runs.
  busyHint: /^(?!.*Waiting for background).*\besc (?:esc|again to) (?:interrupt|edit prompt)/,
  background: [
    ['shell', /Waiting for background shell/],
    ['agent', /Waiting for background/],
  ],
  escapeTwice: 'esc esc',
  retrying: /\bRetrying\b/,
  chrome: /^● (?:Tip: |No copilot-instructions)|^ +Approval check$/,
  heads: [
    ['interrupted', /^● (Operation cancelled by user)/],
    ['notice', /^● (Request failed .*|Shell ".*" (?:completed|failed).*)/],
    ['prompt', /^❯ (.*)/],
    [
      'call',
      /^[$✗●○◉◎] ((?:Shell|Read|Create|Edit|Search|List directory|Ask(?:ed|ing) user) (?!the |an? |all |it |this ).*)/,
    ],
    ['error', /^✗ (.*)/],
    ['say', /^[●○◉◎] (.*)/],
  ],
  tools: [['wait', /^Read shell output/]],
  outputMark: /^ {2}└ /,
  running: /^[○◉◎] |^\$ Shell (?!.*(?: lines?…|No Content)$)/,
};

function prepare(rows: string[]): string[] {
  const foot = rows.findLastIndex((row) => /^[─╰]─/.test(row));
  const hasFooter = rows.slice(foot + 1).some(Boolean);
  const end = hasFooter ? foot : rows.findLastIndex((row, at) => at < foot && /^[─╭]─/.test(row));
  return rows.map((row, at) => {
    // The rule under a dialog would be taken for its start.
    if (at > end) return at === foot ? '' : row;
    const isTabs = /^ \[?Current\]? +\[?Sessions/.test(row);
    const isFolder = rows[at + 1]?.startsWith('──') && /^[❯!]/.test(rows[at + 2] ?? '');
    return isTabs || isFolder ? '' : withoutMargins(row);
  });
}

/** The conversation is set in by a column, and has times and a scroll bar at its right. */
function withoutMargins(row: string): string {
  const text = row.replace(/ ┃$/, '').trimEnd();
  return text.startsWith(' ') ? text.slice(1).replace(/(?<=\S) {3,}(?:\d\d:\d\d|(?:\d+[hms] ?){1,3})$/, '') : text;
}
