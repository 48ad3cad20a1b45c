/** Why something that a person asked for was not done. */
export class OperationError extends Error {
  readonly code: 'bad_request' | 'not_found' | 'conflict' | 'too_many' | 'unavailable';

  constructor(code: OperationError['code'], message: string) {
    super(message);
    this.name = 'OperationError';
    this.code = code;
  }
}
