import type { Durations } from './analytics-schema.ts';

/** The 90th percentile is by nearest rank: the least value that nine in ten are within. It reorders `samples`. */
export function durationsOf(samples: number[] = []): Durations {
  const count = samples.length;
  if (count === 0) return { count, meanMs: null, medianMs: null, p90Ms: null };
  const ranked = (place: number): number => select(samples, Math.ceil(place) - 1);
  return {
    count,
    meanMs: Math.round(samples.reduce((sum, ms) => sum + ms, 0) / count),
    medianMs: Math.round((ranked(count / 2) + ranked((count + 1) / 2)) / 2),
    p90Ms: ranked((count * 9) / 10),
  };
}

/** What a sort would put at `index`, by quickselect. To sort a month of a large fleet took a third of the page's time. */
function select(values: number[], index: number): number {
  const at = (place: number): number => values[place] as number;
  for (let first = 0, last = values.length - 1; first < last; ) {
    const pivot = at(first + Math.floor(Math.random() * (last - first + 1)));
    let low = first;
    let high = last;
    while (low <= high) {
      while (at(low) < pivot) low++;
      while (at(high) > pivot) high--;
      if (low > high) break;
      const larger = at(low);
      values[low++] = at(high);
      values[high--] = larger;
    }
    if (index <= high) last = high;
    else if (index >= low) first = low;
    else break;
  }
  return at(index);
}
