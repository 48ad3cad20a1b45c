/** Where a secret stands in a text. */
export type Stretch = [start: number, end: number];

/** A pattern whose match ends with its one group, the secret, and a test that the secret must pass. */
export type Rule = [pattern: RegExp, test?: (secret: string) => boolean];

export function* matchesOf(text: string, [pattern, test]: Rule): Generator<Stretch> {
  for (const { 0: whole, 1: secret = whole, index } of text.matchAll(pattern)) {
    if (test?.(secret) ?? true) yield [index + whole.length - secret.length, index + whole.length];
  }
}
