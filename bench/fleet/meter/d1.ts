import type { D1Call } from './readings.ts';

let isMetered = false;

/** Has every query of this isolate, from now on, report what D1 would bill for it. */
export function meterD1(db: D1Database, calls: D1Call[]): void {
  if (isMetered) return;
  isMetered = true;
  const count = ({ meta }: D1Result): number =>
    calls.push({ at: Date.now(), rowsWritten: meta.rows_written, rowsRead: meta.rows_read });
  const statement = Object.getPrototypeOf(db.prepare('SELECT 1'));
  for (const [owner, method] of [
    [Object.getPrototypeOf(db), 'batch'],
    [statement, 'all'],
    [statement, 'run'],
  ]) {
    const original = owner[method];
    owner[method] = async function (...args: unknown[]): Promise<unknown> {
      const result = await original.apply(this, args);
      [result].flat().forEach(count);
      return result;
    };
  }
  // `first` drops the counts, which `all` keeps.
  statement.first = async function (this: D1PreparedStatement, column?: string): Promise<unknown> {
    const [row] = (await this.all()).results;
    return (column === undefined ? row : row?.[column]) ?? null;
  };
}
