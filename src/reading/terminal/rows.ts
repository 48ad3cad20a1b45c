/** Only the bottom of a taller screen, and the start of a longer row, is read. */
export const MAX_ROWS = 200;
export const MAX_ROW_CHARS = 1000;

export const RULE = /^\s*[╭╰╹]?[─━╌▀▄-]{8}[─━╌▀▄-]*[╮╯]?$|^─{4,} .{1,80} ─+$/;

/** Blanks out a scroll bar and the sides of boxes. Text keeps its columns. */
export function withoutBorders(row: string): string {
  let text = row.slice(0, MAX_ROW_CHARS).replaceAll('\u00a0', ' ').trimEnd();
  if (/ {2}[█▄▀]$/.test(text.slice(-3))) text = text.slice(0, -1).trimEnd();
  return /^ ?│/.test(text) && text.endsWith('│') ? text.slice(0, -1).replace('│', ' ').trimEnd() : text;
}

/** Joins the rows that the terminal broke at its right edge. */
export function unwrap(rows: readonly string[], cols: number): string[] {
  const lines: string[] = [];
  let continues = false;
  for (const row of rows) {
    lines.push(continues ? `${lines.pop()}${row}` : row);
    continues = cols > 0 && row.length === cols && !RULE.test(row);
  }
  return lines;
}

/** Joins a long word that a CLI broke over two indented rows, so that a secret is redacted whole. */
export function mendWords(rows: readonly string[], cols: number): string[] {
  const lines: string[] = [];
  let broken = false;
  for (const row of rows) {
    const rest = broken ? /^[\s┃]{1,12}([\w+/=.-]+(?: .*)?)$/.exec(row)?.[1] : undefined;
    lines.push(rest ? `${lines.pop()}${rest}` : row);
    broken = cols > 0 && row.length >= cols - 8 && /^[\w+/=:."'-]{24}$/.test(row.slice(-24));
  }
  return lines;
}
