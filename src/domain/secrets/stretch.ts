/** Where a secret stands in a text. */
export type Stretch = [start: number, end: number];

/** A pattern whose match ends with its one group, the secret, and a test that the secret must pass. */
export type Rule = [pattern: RegExp, test?: (secret: string) => boolean];

export function matchesOf(text: string, [pattern, test]: Rule): Stretch[] {
  const stretches: Stretch[] = [];
  // Not `matchAll`, which copies its pattern at each call. No pattern here matches an empty text.
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const { 0: whole, 1: secret = whole, index } = match;
    if (test?.(secret) ?? true) stretches.push([index + whole.length - secret.length, index + whole.length]);
  }
  return stretches;
}
