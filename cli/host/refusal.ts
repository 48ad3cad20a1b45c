export const STATUS_OF_REFUSAL = {
  bad_request: 400,
  unauthorized: 401,
  read_only: 403,
  not_found: 404,
  conflict: 409,
  unsafe: 409,
  too_large: 413,
  failed: 502,
  unavailable: 503,
} as const;

/** Why the host will not or cannot do as it was asked. */
export class Refusal extends Error {
  readonly code: keyof typeof STATUS_OF_REFUSAL;

  constructor(code: Refusal['code'], message: string) {
    super(message);
    this.name = 'Refusal';
    this.code = code;
  }
}
