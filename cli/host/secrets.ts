import type { Screen } from '../../src/domain/observation.ts';
import { hideKnown, redact, redactLines } from '../../src/domain/redact.ts';

/** Anything shorter would blank out ordinary words. */
const MIN_SECRET_CHARS = 8;

export const SECRET_VARIABLES = [
  'HOST_TOKEN',
  'TRACKER_TOKEN',
  'CF_ACCESS_CLIENT_SECRET',
  'SLACK_SIGNING_SECRET',
  'SLACK_APP_TOKEN',
];

/** The keys that the host itself holds. Agents may inherit and print them, and they need have no telltale shape. */
export class Secrets {
  readonly #known = new Set<string>();

  add(secret: string | undefined): void {
    if (secret && secret.length >= MIN_SECRET_CHARS) this.#known.add(secret);
  }

  hide(text: string): string {
    return hideKnown(text, [...this.#known]);
  }

  /** Hides these and any other secrets, also one that wraps from row to row. Every row keeps its place. */
  redactScreen(screen: Screen): Screen {
    const paragraphs: string[][] = [];
    screen.lines.forEach((line, row) => {
      if ((screen.lines[row - 1]?.length ?? 0) >= screen.cols) paragraphs.at(-1)?.push(line);
      else paragraphs.push([line]);
    });
    const lines = redactLines(paragraphs.flatMap((rows) => layOut(rows, redact(this.hide(rows.join(''))))));
    const isUnchanged = ([row]: number[]): boolean => lines[row ?? 0] === screen.lines[row ?? 0];
    return { ...screen, lines, dim: screen.dim?.filter(isUnchanged), inverse: screen.inverse?.filter(isUnchanged) };
  }
}

/** Splits `redacted` as `rows` were split. Whatever changed goes on the row where the change begins. */
function layOut(rows: string[], redacted: string): string[] {
  const text = rows.join('');
  if (text === redacted) return rows;
  const shorter = Math.min(text.length, redacted.length);
  let [prefix, suffix] = [0, 0];
  while (prefix < shorter && text[prefix] === redacted[prefix]) prefix++;
  while (suffix < shorter - prefix && text.at(-1 - suffix) === redacted.at(-1 - suffix)) suffix++;
  const moved = (at: number): number => (at <= prefix ? at : redacted.length - Math.min(suffix, text.length - at));
  let start = 0;
  return rows.map((row) => {
    start += row.length;
    return redacted.slice(moved(start - row.length), start === text.length ? undefined : moved(start));
  });
}
