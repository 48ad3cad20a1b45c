// People approve commands that they read after redaction, so nothing that a shell could run is ever hidden.

const OPERATOR = /[$<>]\(|[`;&|<>\n]|\\n| -/g;
/** Not a program's name, a path, a glob or a variable, and nothing follows it: the "3x!" of "Tr0ub&3x!". */
const NO_COMMAND = /^(?=[A-Za-z]{0,40}[\d!@#%^])(?![a-z][\w.+-]*(?:[;&|<>]|$)|\w+=)[A-Za-z\d#@%^][^\s/`'"\\{]*$/;

/** How much of `secret` can be hidden. `after` is the text that follows it. */
export function safeLength(secret: string, after: string): number {
  const hasArguments = /^[ \t]+[^\s#]/.test(after);
  for (const { 0: operator, index } of secret.matchAll(OPERATOR)) {
    const rest = secret.slice(index + 1, index + 65);
    const inside = /^[;&|]$/.test(operator) && !hasArguments && index + 65 >= secret.length && NO_COMMAND.test(rest);
    if (!inside) return secret.slice(0, index).trimEnd().length;
  }
  return secret.length - Number(secret.endsWith('$') && after.startsWith('('));
}

/**
 * Tells whether a quote closes a string instead of opening one, as the second does in `echo "password:"; rm "x"`.
 * It must be asked in the order of the text.
 */
export function quoteTracker(text: string): (at: number) => boolean {
  const open = new Set<string>();
  let read = 0;
  return (at) => {
    for (; read < at; read++) {
      const char = text.charAt(read);
      if (char === '\n') open.clear();
      else if (char === '\\') read++;
      else if ((char === '"' || char === "'") && !open.delete(char)) open.add(char);
    }
    return open.has(text.charAt(at));
  };
}
