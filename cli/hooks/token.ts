import { errorMessage } from '../../src/domain/text.ts';
import { fieldsOf, stringOf } from '../../src/reading/events/json.ts';
import { tokenFromEnvironment, UsageError } from '../usage.ts';
import type { FoundTokens } from './find.ts';
import { hookUrl, relayUrl, type Target } from './script.ts';

const TIMEOUT_MS = 10_000;

type Answer = { body: Record<string, unknown> } | { unreachable: string };

/** Throws if the tracker refuses. One that is not running yet is no mistake. */
async function ask(url: string, token: string, body?: object): Promise<Answer> {
  let response: Response;
  try {
    response = await fetch(url, {
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
      headers: { Authorization: `Bearer ${token}` },
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
  } catch (error) {
    return { unreachable: errorMessage(fieldsOf(error).cause ?? error) };
  }
  const fields = fieldsOf(await response.json().catch(() => undefined));
  if (response.ok) return { body: fields };
  if (response.status >= 500) return { unreachable: `it answered ${response.status}` };
  const reason = stringOf(fieldsOf(fields.error).message) ?? 'Is that the address of a tracker?';
  throw new UsageError(`${url} answered ${response.status}. ${reason}\nNothing was changed.`);
}

/** The relay's push token, tried against the tracker. `TRACKER_TOKEN` only fetches it, and is never stored. */
export async function findPushToken(target: Target, found: FoundTokens): Promise<{ token?: string; warning?: string }> {
  const token = tokenFromEnvironment('TRACKER_PUSH_TOKEN') ?? found.push;
  const { admin } = found;
  const warningOf = (answer: Answer): string | undefined =>
    'unreachable' in answer ? `The tracker at ${target.url} could not be reached: ${answer.unreachable}` : undefined;
  // An event that no CLI has registers no agent.
  if (token) return { token, warning: warningOf(await ask(hookUrl(target), token, { hook_event_name: 'Check' })) };
  if (!admin) return {};
  const answer = await ask(`${relayUrl(target)}/push-token`, admin);
  return { token: 'body' in answer ? stringOf(answer.body.token) : undefined, warning: warningOf(answer) };
}
