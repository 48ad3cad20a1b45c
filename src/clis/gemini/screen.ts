import type { CliProfile } from '../../reading/terminal/profile.ts';

export const screen: CliProfile = {
  name: 'gemini',
  prepare: (rows) => rows.map((row, index) => widen(row, rows[index - 1] ?? '')),
  signature:
    /Type your message or @|Gemini CLI v\d| {2}no sandbox|workspace \(\/directory\)|^✦ |^ {2}[✓⊶⊷] {2}[A-Z]|loop was detected/,
  welcome: /^[^a-z✦>]{0,40}Gemini CLI v\d|^Tips for getting started|^\d\. Be specific for/,
  input: /^ ?[>*!](?: {1,3}|$)/,
  placeholder: /^Type your message or @path\/to\/file$/,
  spinner: /^ ?(?:[⠀-⣿] \S|! Shell awaiting input|\S.*\(esc to cancel, \d)/,
  busyHint: /esc to cancel, \d/,
  retrying: /a bit longer|Retrying in \d|\(Attempt \d+\/\d/,
  chrome:
    /^\s*(?:\? for shortcuts|YOLO (?:Ctrl|mode)|Shift\+Tab to|Press Ctrl\+O|Using:? \d|\d+ GEMINI\.md|(?:auto-)?accept(?:ing)? edits|plan Shift)|^ {20,}(?![\d+-]|at )\S/,
  heads: [
    ['interrupted', /^ℹ +(Request cancelled.*)/],
    ['compaction', /^[ℹ✦] +(Chat history compressed.*)/],
    ['error', /^✕ +(.*)/],
    ['notice', /^[ℹ⚠] +(.*)/],
    ['prompt', /^ ?> (.*)/],
    ['call', /^ {2}[✓✔⊶⊷xo?-] {2}([A-Z][A-Za-z]+ {1,2}\S.*?)(?: {2,}\(\S+ to focus\))?$/],
    ['say', /^✦ (.*)/],
  ],
  running: /^ {2}[⊶⊷o?] /,
  pins: 'call',
};

/** On a narrow screen a hint is drawn over the start of a long spinner row, and the context figure loses its word. */
function widen(row: string, above: string): string {
  if (above.endsWith('  context') && /\d%$/.test(row)) return `${row} used`;
  return row.replace(/^ ?\? for shortcuts(?=.*\S)/, ' ⠿ …');
}
