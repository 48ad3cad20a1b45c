import type { Context, MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { OperationError } from '../domain/operation-error.ts';
import { errorMessage } from '../domain/text.ts';
import { RefusalError } from './errors.ts';

const MAX_BODY_BYTES = 64 * 1024;

export function capBodyAt(maxSize: number): MiddlewareHandler {
  return bodyLimit({
    maxSize,
    onError() {
      throw new RefusalError(413, 'too_large', `The body is over ${maxSize / 1024} KiB.`);
    },
  });
}

export const capBody = capBodyAt(MAX_BODY_BYTES);

/** Whatever the content type says, since `curl -d` calls JSON a form. No body is an empty object. */
export async function jsonBody(c: Context): Promise<unknown> {
  const text = (await c.req.text()).trim();
  try {
    return text === '' ? {} : JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the body, which may hold a key.
    const where = /at position \d+/.exec(errorMessage(error))?.[0];
    throw new OperationError('bad_request', `The body is not valid JSON${where ? ` (${where})` : ''}.`);
  }
}

/** A field left blank in a form or a query is one that was not given. */
export function filled(fields: Record<string, string | undefined>): Record<string, string> {
  return Object.fromEntries(Object.entries(fields).filter((field): field is [string, string] => !!field[1]));
}

export async function formBody(c: Context): Promise<Record<string, string>> {
  return filled(Object.fromEntries(new URLSearchParams(await c.req.text())));
}
