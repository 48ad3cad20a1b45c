/** Control characters but for line breaks and tabs, and the marks that reorder or hide text. */
const UNPRINTABLE = /[^\P{Cc}\n\t]|[\u200b\u2028\u2029\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;

/** An agent's text, whole, for a person's terminal. What could drive the terminal is shown as an escape, not dropped. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(UNPRINTABLE, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}
