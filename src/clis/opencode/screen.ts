import type { CliProfile } from '../../reading/terminal/profile.ts';

const GUTTER = /^\s*┃/;
const BOX_FOOT = /^\s*╹▀/;
const TOOL_MARK = '[$#←→✱⚙%◈~⠀-⣿]';
const TOOL = new RegExp(`^${TOOL_MARK} \\S`);
const TURN_LINE = /^\s*▣ /;
const BUSY = /[■⬝]{3}|esc (?:again to )?interrupt|\bretrying\b/;

export const screen: CliProfile = {
  name: 'opencode',
  prepare,
  signature: /^\s*╹▀|^▣ {2}\S|△ Permission required|⇆ select|esc dismiss/,
  welcome: /▀▀▀▀ █▀▀▀ ▀▀▀▀/,
  input: /^\s*❯(?: {1,2}|$)/,
  placeholder: /^Ask anything(?:…|\.\.\.)(?: ".*")?$/,
  busyHint: BUSY,
  escapeAgain: 'esc again to interrupt',
  // A narrow footer cuts the message anywhere, its brackets included.
  retrying: /\bretrying\b|attempt #\d/,
  chrome: /^(?:[+⠀-⣿] )?(?:Thought|Thinking):|^▣ {2}[^·]*· [^·]*$/,
  heads: [
    ['interrupted', /^▣ .*· (interrupted)$/],
    ['compaction', /^─+ (Compaction) ─+$/],
    ['turn_end', /^▣ (.*)/],
    ['error', /^✕ (.*)/],
    ['prompt', /^> (.*)/],
    ['call', new RegExp(`^${TOOL_MARK} (.*)`)],
    ['say', /^● (.*)/],
  ],
  running: /^[~⠀-⣿] /,
  showsResult: /^← Edit /,
  countsPerStep: true,
  reservedTokens: 32_000,
};

/** opencode draws prompts, calls, errors and the input box as the same kind of block, so each is given a mark. */
function prepare(screen: string[]): string[] {
  const foot = screen.findLastIndex((row) => BOX_FOOT.test(row));
  if (foot < 0) return screen.some((row) => GUTTER.test(row)) ? markTranscript(screen, true) : screen;
  // Until the footer is drawn, nothing says whether a turn is under way.
  if (!screen.slice(foot + 1).some(Boolean)) return screen;
  // On a wide screen, a sidebar stands to the right of the input box.
  const width = (screen[foot] ?? '').lastIndexOf('▀') + 2;
  const rows = screen.map((row, i) => (i < foot ? row.slice(0, width).trimEnd() : row));

  let top = foot;
  while (/^(?:\s*┃|\S)/.test(rows[top - 1] ?? '')) top--;
  const inner = rows.slice(top, foot).map((row) => row.replace('┃', ' ').trimEnd());
  // The box's last paragraph names the model, on more than one row if the screen is narrow.
  const status = inner.findLastIndex((row, i) => row !== '' && !inner[i - 1]);
  const box = inner.slice(0, -1).map((row, i) => (status > 0 && i >= status && row.startsWith(' ') ? '' : row));
  const written = box.findIndex((row) => row.startsWith(' '));
  const first = written < 0 ? Math.min(1, box.length - 1) : written;
  if (first >= 0) box[first] = (rows[top + first] ?? '').replace('┃', '❯');
  const busy = rows.slice(foot).some((row) => BUSY.test(row));
  return [...markTranscript(rows.slice(0, top), busy), ...box, '────────', ...rows.slice(foot)];
}

function markTranscript(rows: string[], busy: boolean): string[] {
  const scrolled = rows.slice(-3).some(Boolean);
  const firstRow = rows.findIndex(Boolean);
  const lastTurnLine = rows.findLastIndex((row) => TURN_LINE.test(row));
  let blockStart = -1;
  let within: 'block' | 'prose' | undefined;

  const blockMark = (at: number): string => {
    if (scrolled && blockStart === firstRow) return '    ';
    let next = at;
    while (next < rows.length && (!rows[next] || GUTTER.test(rows[next] ?? ''))) {
      if (!rows[next] && GUTTER.test(rows[next + 1] ?? '')) return '> ';
      next++;
    }
    const line = rows[next] ?? '';
    // A block that ends its turn, with no reply under it, is an error.
    return TURN_LINE.test(line) && !line.endsWith('interrupted') && !(busy && next === lastTurnLine) ? '✕ ' : '> ';
  };

  return rows.map((row, i) => {
    const text = row.replace(GUTTER, '').trim();
    if (GUTTER.test(row)) {
      if (!GUTTER.test(rows[i - 1] ?? '')) [blockStart, within] = [i, undefined];
      if (!text || within === 'block') return text && `    ${text}`;
      within = 'block';
      return TOOL.test(text) ? text : blockMark(i) + text;
    }
    if (!text || /^\S/.test(row)) return row;
    const marked = /^(?:[▣─]|\+ Thought|Thinking:)/.test(text) || (TOOL.test(text) && !text.startsWith('#'));
    const continues = within === 'prose' || (scrolled && i === firstRow);
    within = marked ? undefined : 'prose';
    return marked ? text : `${continues ? ' ' : '●'} ${text}`;
  });
}
