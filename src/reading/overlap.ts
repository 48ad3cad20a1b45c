/** This many items in a row are the same stretch of output, even if what is above them was redrawn. */
const CONVINCING_RUN = 3;

/**
 * How many of `current`'s items were already in `previous`, when both are windows onto output that scrolls.
 * Where repetition leaves a choice, the longest match wins, so nothing is counted twice.
 */
export function overlapLength(previous: readonly number[], current: readonly number[]): number {
  // The top item may be cut in half, or be a header that the CLI pins there, unless it is also found further down.
  const topMayDiffer = current.lastIndexOf(current[0] ?? 0) === 0;
  for (let last = previous.length - 1; last >= 0; last--) {
    let best = { run: 0, length: 0 };
    for (let at = 0; at < current.length; at++) {
      let run = 0;
      while (run <= at && run <= last && previous[last - run] === current[at - run]) run++;
      const above = at + 1 - run;
      const reachesTop = above === 0 || (run >= 2 && ((above === 1 && topMayDiffer) || run > last));
      if (run > best.run && (reachesTop || run >= CONVINCING_RUN)) best = { run, length: at + 1 };
    }
    if (best.run > 0) return best.length;
  }
  return 0;
}
