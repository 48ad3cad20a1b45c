import { namedSecrets } from './secrets/named.ts';
import { PEM_BEGIN, PEM_END, privateKeys, shapedSecrets } from './secrets/shapes.ts';
import { safeLength } from './secrets/shell.ts';
import type { Stretch } from './secrets/stretch.ts';

export const REDACTED = '[redacted]';
const MOST_PASSES = 3;

/** None of these holds a line break. */
function findSecrets(text: string): Stretch[] {
  return [...shapedSecrets(text), ...namedSecrets(text)].map(
    ([start, end]): Stretch => [start, start + safeLength(text.slice(start, end), text.slice(end, end + 80))],
  );
}

function hide(text: string, secrets: Stretch[]): string {
  let result = '';
  let copied = 0;
  for (const [start, end] of secrets.sort(([a], [b]) => a - b)) {
    if (end <= Math.max(start, copied)) continue;
    if (start >= copied) result += text.slice(copied, start) + REDACTED;
    copied = end;
  }
  return result + text.slice(copied);
}

/** Replaces anything that looks like a secret with `[redacted]`. Redacting again changes nothing. */
export function redact(text: string): string {
  let result = text;
  // Taking one secret out can uncover the edge of another that was run together with it.
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const secrets = [...findSecrets(result), ...privateKeys(result)];
    if (secrets.length === 0) break;
    result = hide(result, secrets);
  }
  return result;
}

/** `redact` for consecutive lines, which also takes out the short last line of a private key. */
export function redactLines(lines: readonly string[]): string[] {
  let inKey = false;
  const keyless = lines.map((line, index) => {
    const body = inKey || PEM_END.test(lines[index + 1] ?? '');
    const cleaned = body ? line.replace(/(?<=^|[\s→│|:>])[A-Za-z0-9+/]{2,76}={0,2}$/, REDACTED) : line;
    inKey = PEM_BEGIN.test(line) ? !PEM_END.test(line) : inKey && /[A-Za-z0-9+/]{40}$/.test(line);
    return cleaned;
  });
  // A name and its value may be on different lines, so they are read together.
  const rows = keyless.join('\n');
  const hidden = hide(rows, findSecrets(rows)).split('\n');
  let row = 0;
  return keyless.map((line) => {
    const start = row;
    row += line.split('\n').length;
    const once = hidden.slice(start, row).join('\n');
    return once === line && !PEM_BEGIN.test(line) ? line : redact(once);
  });
}

/** Takes out secrets that are known by value, and so need have no telltale shape. */
export function hideKnown(text: string, secrets: readonly string[]): string {
  return secrets.reduce((hidden, secret) => hidden.replaceAll(secret, REDACTED), text);
}
