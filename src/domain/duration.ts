export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const QUARTER = 15 * MINUTE;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS: [string, number][] = [
  ['d', DAY],
  ['h', HOUR],
  ['m', MINUTE],
  ['s', SECOND],
];

/** The two largest units, as in "1h 30m" or "45s". */
export function formatDuration(ms: number): string {
  const rounded = Math.max(0, Math.round(ms / SECOND) * SECOND);
  const first = UNITS.findIndex(([, size]) => rounded >= size);
  if (first < 0) return '0s';
  let rest = rounded;
  const parts: string[] = [];
  for (const [unit, size] of UNITS.slice(first, first + 2)) {
    if (rest >= size) parts.push(`${Math.floor(rest / size)}${unit}`);
    rest %= size;
  }
  return parts.join(' ');
}

/** The start of the UTC hour, day or other unit that holds this moment. */
export function startOf(size: number, at: number): number {
  return Math.floor(at / size) * size;
}
