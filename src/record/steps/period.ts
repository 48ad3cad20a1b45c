/** The shortest cycle that a list ends in, of at most `maxLength` items and gone round at least `minLaps` times. */
export function periodOf(
  items: readonly (string | number)[],
  maxLength: number,
  minLaps: number,
): { length: number; laps: number } | undefined {
  for (let length = 1; length <= maxLength && length * minLaps <= items.length; length++) {
    let start = items.length - length;
    while (start > 0 && items[start - 1] === items[start - 1 + length]) start--;
    const laps = Math.floor((items.length - start) / length);
    if (laps >= minLaps) return { length, laps };
  }
  return undefined;
}
