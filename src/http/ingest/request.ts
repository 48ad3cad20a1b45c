import type { Context } from 'hono';
import { cliWith } from '../../clis/index.ts';
import { type Decision, pendingFor } from '../../domain/dialog.ts';
import { OperationError } from '../../domain/operation-error.ts';
import type { HookPush } from '../../domain/push.ts';
import { fieldsOf } from '../../reading/events/json.ts';
import { HOOK_CLIS, type Hook, readHook } from '../../reading/hooks.ts';
import { jsonBody } from '../body.ts';
import { MAX_NAME_CHARS } from './limits.ts';

/** One request of the hook script's, to the tracker or to a host. */
export interface HookRequest {
  hook: Hook;
  /** Undefined when it tells nothing. */
  push?: HookPush;
  /** Whether the reply can carry a message to the agent. */
  canReply: boolean;
  /** Set when the hook waits for an answer to its dialog. */
  replyFor?(decision: Decision): object;
  /** It waits to wake the agent with a reminder. Another hook reports its event. */
  waitsForReminder: boolean;
}

export function badRequest(message: string): OperationError {
  return new OperationError('bad_request', message);
}

export async function pushedBody(c: Context): Promise<unknown> {
  if ((await c.req.text()).trim() === '') throw badRequest('The body is empty. Send a JSON object.');
  return jsonBody(c);
}

export function agentName(c: Context, inBody?: string): string | undefined {
  const name = inBody || c.req.query('agent')?.trim() || c.req.header('X-Agent-Name')?.trim() || undefined;
  if (name && (name.length > MAX_NAME_CHARS || /\p{Cc}/u.test(name) || !name.isWellFormed())) {
    throw badRequest(`agent: expected one line of at most ${MAX_NAME_CHARS} characters`);
  }
  return name;
}

export function requireName({ agent, sessionId }: HookPush): void {
  if (agent || sessionId) return;
  throw badRequest('Name the agent with "agent" in the body or the query, or with an X-Agent-Name header.');
}

/** The same each time that one hook asks, so buttons outlive a restart. No other text can be given that id. */
async function dialogId(c: Context): Promise<string> {
  const key = c.req.header('X-Hook-Id') ?? crypto.randomUUID();
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(`${key}\n${await c.req.text()}`));
  return Buffer.from(digest).toString('hex', 0, 16);
}

/**
 * `X-Hook-Wait` says what the script is there for: `dialog` or `answer` if it can wait (the second where it was
 * installed with --allow-answers), `closed` once the terminal has answered, and `reminder`.
 */
export async function readHookRequest(c: Context, hostAllowsAnswers = false): Promise<HookRequest> {
  const cli = c.req.param('cli') ?? '';
  if (!HOOK_CLIS.includes(cli)) throw new OperationError('not_found', `Hooks are read for ${HOOK_CLIS.join(', ')}.`);
  const body = await pushedBody(c);
  const hook = readHook(cli, body);
  if ('error' in hook) throw badRequest(hook.error);
  const wait = c.req.header('X-Hook-Wait');
  // The script says so when it will not wait for the reply, in which a reminder would be lost.
  const canReply = hook.carries !== undefined && c.req.header('Prefer') !== 'return=minimal';
  const request = { hook, canReply, waitsForReminder: wait === 'reminder' };
  if (hook.events.length === 0) return request;

  const sender = { agent: agentName(c), sessionId: hook.sessionId, cli, cwd: hook.cwd };
  requireName(sender);
  if (request.waitsForReminder) return { ...request, push: sender };
  const payload = fieldsOf(body);
  const { inHook, held } = cliWith('dialogs', cli)?.dialogs ?? {};
  const dialog = inHook?.(payload);
  if (!dialog) return { ...request, push: { ...sender, events: hook.events } };
  const id = await dialogId(c);
  if (wait === 'closed') return { ...request, push: { ...sender, events: [], closes: id } };

  const isAllowed = wait === 'answer' || (wait === 'dialog' && hostAllowsAnswers);
  const replyFor =
    isAllowed && held?.mayWait(payload) ? (decision: Decision) => held.reply(payload, decision) : undefined;
  const push = { ...sender, events: hook.events, dialog: pendingFor(id, dialog, replyFor !== undefined) };
  return { ...request, push, replyFor };
}

/** The reply to a script that did not wait, when its next hook should. */
export const WAITING = { waiting: true };

export function wantsToKnow(c: Context): boolean {
  return c.req.header('X-Hook-Wait') === 'if-needed';
}
