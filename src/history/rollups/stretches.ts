import { HOUR, startOf } from '../../domain/duration.ts';

/** `since` is inclusive and `until` is not. */
export interface Stretch {
  since: number;
  until: number;
}

/** The whole hours that a stretch touches. */
export function hoursAround({ since, until }: Stretch): Stretch {
  return { since: startOf(HOUR, since), until: startOf(HOUR, until + HOUR - 1) };
}

/** The whole hours or days within a stretch, if there are any. */
export function wholeUnits({ since, until }: Stretch, size: number): Stretch[] {
  const inner = { since: startOf(size, since + size - 1), until: startOf(size, until) };
  return inner.since < inner.until ? [inner] : [];
}

/** What is left of a stretch, in order. */
export function without(stretch: Stretch, holes: Stretch[]): Stretch[] {
  const left: Stretch[] = [];
  let { since } = stretch;
  for (const hole of holes.toSorted((a, b) => a.since - b.since)) {
    left.push({ since, until: Math.min(hole.since, stretch.until) });
    since = Math.max(since, hole.until);
  }
  return [...left, { since, until: stretch.until }].filter((each) => each.since < each.until);
}

/** In pieces no longer than `size`. */
export function sliced({ since, until }: Stretch, size: number): Stretch[] {
  return Array.from({ length: Math.ceil((until - since) / size) }, (_, index) => ({
    since: since + index * size,
    until: Math.min(until, since + (index + 1) * size),
  }));
}
