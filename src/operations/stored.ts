import { within } from '../deadline.ts';
import { SECOND } from '../domain/duration.ts';
import { OperationError } from '../domain/operation-error.ts';
import { errorMessage } from '../domain/text.ts';

const DATABASE_TIMEOUT = 5 * SECOND;

/** Gives a failure of the database its name, so that callers can tell it from a refusal. */
export async function stored<Value>(work: Promise<Value>, timeoutMs = DATABASE_TIMEOUT): Promise<Value> {
  try {
    return await within(timeoutMs, 'it', work);
  } catch (error) {
    if (error instanceof OperationError) throw error;
    const cause = errorMessage(error);
    const advice = cause.includes('no such table') ? ' Run "wrangler d1 migrations apply DB --remote".' : '';
    throw new OperationError('unavailable', `The database is down or busy (${cause}).${advice}`);
  }
}

/** The value, or else why a store that is down could not give it. A refusal is still thrown. */
export async function attempt<Value>(work: Promise<Value>): Promise<{ value?: Value; warnings: string[] }> {
  try {
    return { value: await work, warnings: [] };
  } catch (error) {
    if (error instanceof OperationError && error.code === 'unavailable') return { warnings: [error.message] };
    throw error;
  }
}
