/** A mistake in how a command was called. It is printed without a stack, and the exit code is 2. */
export class UsageError extends Error {
  constructor(message: string) {
    super(message);
    this.name = 'UsageError';
  }
}

/** The value of a `--port` flag. Zero asks for any free port. */
export function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new UsageError(`--port expects a number from 0 to 65535, got "${text}"`);
}
