import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import * as z from 'zod';
import { OperationError } from '../domain/operation-error.ts';
import { redact } from '../domain/redact.ts';
import { errorMessage } from '../domain/text.ts';
import { log } from '../log.ts';

export const errorSchema = z
  .object({ error: z.object({ code: z.string(), message: z.string() }) })
  .meta({ id: 'Error' });

export interface Failure {
  status: ContentfulStatusCode;
  code: string;
  message: string;
}

/** A request refused by the HTTP layer, before or after any operation. */
export class RefusalError extends Error implements Failure {
  readonly status: ContentfulStatusCode;
  readonly code: string;

  constructor(status: ContentfulStatusCode, code: string, message: string) {
    super(message);
    this.name = 'RefusalError';
    this.status = status;
    this.code = code;
  }
}

const STATUS_OF_CODE: Record<OperationError['code'], ContentfulStatusCode> = {
  bad_request: 400,
  not_found: 404,
  conflict: 409,
  too_many: 429,
  unavailable: 503,
};

export function errorResponse(c: Context, status: ContentfulStatusCode, code: string, message: string): Response {
  if (status === 401) c.header('WWW-Authenticate', 'Bearer realm="progress-tracker"');
  return c.json({ error: { code, message } }, status);
}

/** What the caller is told of a thrown error. An unforeseen one is logged, and its text stays in the log. */
export function failureOf(error: unknown, c: Context): Failure {
  if (error instanceof OperationError) {
    return { status: STATUS_OF_CODE[error.code], code: error.code, message: error.message };
  }
  if (error instanceof RefusalError) return error;
  if (error instanceof Error && error.name === 'ConfigError') {
    return { status: 500, code: 'bad_config', message: redact(error.message) };
  }
  log('request_failed', { method: c.req.method, path: c.req.path, error: redact(errorMessage(error)) }, 'error');
  return { status: 500, code: 'internal', message: "The request failed. The cause is in the tracker's log." };
}
