import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { loadConfig } from '../../config/load.ts';
import { clip, oneLine } from '../../domain/text.ts';
import { claimSlackRequest } from '../../history/slack-requests.ts';
import { log } from '../../log.ts';
import { BUTTON_IDS } from '../../notify/slack/buttons.ts';
import { ANSWER_ACTION } from '../../notify/slack/dialog.ts';
import { createOperations } from '../../operations/index.ts';
import { type AppEnv, requireConfiguredToken } from '../auth.ts';
import { errorResponse, failureOf } from '../errors.ts';
import { type Answer, answerInTime, answerLater } from './answering.ts';
import { pressButton } from './buttons.ts';
import { runCommand } from './commands.ts';
import { answerDialog } from './dialogs.ts';
import { readForm, readInteraction, slashCommandSchema } from './payloads.ts';
import { MAX_NAME_CHARS, say } from './replies.ts';
import { Rejection, type SlackRequest } from './request.ts';
import { type SignedRequest, verifySignature } from './signature.ts';

const MAX_REQUEST_BYTES = 256 * 1024;

interface SlackEnv extends AppEnv {
  Variables: { signed: SignedRequest; form: Record<string, string> };
}

const requireSignature: MiddlewareHandler<SlackEnv> = async (c, next) => {
  const body = new Uint8Array(await c.req.arrayBuffer());
  const form = readForm(body);
  // Slack tries the certificate with a request that it does not sign.
  if (form.ssl_check === '1') return c.body(null, 200);
  const secret = c.env.SLACK_SIGNING_SECRET?.trim();
  if (!secret)
    return errorResponse(c, 401, 'unauthorized', 'Slack requests are refused until SLACK_SIGNING_SECRET is set.');
  const signed = verifySignature(secret, { headers: c.req.raw.headers, body }, Date.now());
  if ('error' in signed) return errorResponse(c, 401, 'unauthorized', signed.error);
  c.set('signed', signed);
  c.set('form', form);
  return next();
};

export const slackRoutes = new Hono<SlackEnv>();

slackRoutes.use(
  '/slack/*',
  requireConfiguredToken,
  bodyLimit({
    maxSize: MAX_REQUEST_BYTES,
    onError: (c) => errorResponse(c, 413, 'too_large', `A Slack request holds at most ${MAX_REQUEST_BYTES} bytes.`),
  }),
  requireSignature,
);

slackRoutes.post('/slack/commands', async (c) => {
  const form = slashCommandSchema.safeParse(c.var.form).data;
  if (!form) return errorResponse(c, 400, 'bad_request', 'This is not a slash command.');
  const caller = { id: form.user_id, name: form.user_name, command: form.command };
  const work = handleOnce(c, caller, (request) => runCommand(form.text, request));
  const answer = await answerInTime(work, form.response_url, (promise) => c.executionCtx.waitUntil(promise));
  return answer ? c.json({ response_type: 'ephemeral', ...answer }) : c.body(null, 200);
});

slackRoutes.post('/slack/interactions', (c) => {
  const payload = readInteraction(c.var.form);
  if (!payload) return errorResponse(c, 400, 'bad_request', 'This is not a Slack interaction.');
  const [action] = payload.actions;
  const button = BUTTON_IDS.find((id) => id === action?.action_id);
  const answers = action?.action_id.startsWith(ANSWER_ACTION);
  if (payload.type !== 'block_actions' || !(button || answers)) return c.body(null, 200);

  const caller = { id: payload.user.id, name: payload.user.username, command: '/tracker' };
  const thread = payload.container?.is_ephemeral ? undefined : payload.container?.message_ts;
  const work = handleOnce(c, caller, async (request) => {
    // Others learn of an answer from the message itself, which is edited.
    if (!button) return answerDialog(action?.value ?? '', payload.state, request);
    const answer = await pressButton(button, action?.value ?? '', request);
    // Others on the incident should see who did what. An acknowledgement reaches them as an alert of its own.
    return thread && button !== 'acknowledge' ? { ...answer, response_type: 'in_channel', thread_ts: thread } : answer;
  });
  c.executionCtx.waitUntil(answerLater(work, payload.response_url));
  return c.body(null, 200);
});

/** Never rejects: a failure is an answer too. A replayed request gets none, and does nothing. */
async function handleOnce(
  c: Context<SlackEnv>,
  caller: { id: string; name?: string; command: string },
  handle: (request: SlackRequest) => Promise<Answer>,
): Promise<Answer | undefined> {
  try {
    const now = Date.now();
    // With the database down a replay cannot be told, but people still need to see their fleet.
    const first = await claimSlackRequest(c.env.DB, c.var.signed, now).catch(() => undefined);
    if (first === false) {
      log('slack_replay', { user: caller.id }, 'warn');
      return undefined;
    }
    const config = loadConfig(c.env);
    const unlisted = `You may look but not act. Ask for your Slack id, ${caller.id}, to be added to slackUsers.`;
    const unchecked = "The tracker's database is not answering. Try again, or use the dashboard.";
    const readOnly = first ? undefined : unchecked;
    return await handle({
      operations: createOperations(c.env),
      readOnly: config.slackUsers.includes(caller.id) ? readOnly : unlisted,
      by: caller.name ? `${clip(oneLine(caller.name), MAX_NAME_CHARS)} (slack:${caller.id})` : `slack:${caller.id}`,
      command: caller.command,
      origin: config.publicUrl ?? new URL(c.req.url).origin,
      now,
    });
  } catch (error) {
    return error instanceof Rejection ? say(error.message, error.choices) : say(failureOf(error, c).message);
  }
}
