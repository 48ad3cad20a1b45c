import { ConfigError } from '../src/config/error.ts';

/** A mistake in how a command was called. It is printed without a stack, and the exit code is 2. */
export class UsageError extends Error {
  constructor(message: string) {
    super(message);
    this.name = 'UsageError';
  }
}

/** The command was rightly called, and could not do its job. It is printed without a stack, and the exit code is 1. */
export class Failure extends Error {}

/** The value of a `--port` flag. Zero asks for any free port. */
export function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new UsageError(`--port expects a number from 0 to 65535, got "${text}"`);
}

/** An environment variable that is to be sent in an HTTP header. Undefined when it is unset or blank. */
export function tokenFromEnvironment(name: string): string | undefined {
  const token = process.env[name]?.trim() || undefined;
  if (token && /[^ -~]/.test(token)) throw new UsageError(`${name} must be one line of ASCII text.`);
  return token;
}

/** Prints a failure that the user can mend without its stack, and gives the exit code. */
export function reportFailure(error: unknown, command: string): number {
  const { code, message, syscall } = Object(error) as NodeJS.ErrnoException;
  if (String(code).startsWith('ERR_PARSE_ARGS')) {
    console.error(`${message}\nRun "${command} --help" for the options.`);
    return 2;
  }
  const isMistake = error instanceof UsageError || error instanceof ConfigError;
  console.error(isMistake || syscall || error instanceof Failure ? message : error);
  return isMistake ? 2 : 1;
}
