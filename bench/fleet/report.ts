/** One line of the table. A line with no target only informs. */
export interface Row {
  measure: string;
  measured: string;
  /** The plain design: a list request, and for each agent a log request, a stored row and, if idle, a model call. */
  plain?: string;
  target?: { text: string; met: boolean };
}

/** Nearest rank, so that the result is a value that was seen. NaN when there are none. */
export function percentile(values: number[], percent: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1] ?? Number.NaN;
}

export const median = (values: number[]): number => percentile(values, 50);
export const most = (values: number[]): number => percentile(values, 100);
export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
export const mean = (values: number[]): number => sum(values) / values.length;
export const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
export const whole = (value: number): string => Math.round(value).toLocaleString('en-US');

export function gaps(times: number[]): number[] {
  return times.slice(1).map((time, index) => time - (times[index] ?? time));
}

/** A Markdown table. */
export function formatRows(rows: Row[]): string {
  const head = ['Measure', 'Measured', 'Plain design', 'Target', 'Result'];
  const body = rows.map(({ measure, measured, plain = '', target }) => [
    measure,
    measured,
    plain,
    target?.text ?? '',
    target ? (target.met ? 'pass' : 'MISS') : '',
  ]);
  const widths = head.map((title, column) =>
    Math.max(title.length, ...body.map((cells) => cells[column]?.length ?? 0)),
  );
  return [head, widths.map((width) => '-'.repeat(width)), ...body]
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(' | ')} |`)
    .join('\n');
}
