import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { streamText } from 'hono/streaming';
import type * as z from 'zod';
import { parseJson } from '../../src/domain/json.ts';
import { answerSchema } from '../../src/domain/pending.ts';
import { redact } from '../../src/domain/redact.ts';
import { errorMessage } from '../../src/domain/text.ts';
import {
  deliverRequestSchema,
  HOST_PROTOCOL,
  MAX_TASK_CHARS,
  pollRequestSchema,
} from '../../src/relays/monitoring/protocol.ts';
import { tokensMatch } from '../../src/secrets.ts';
import type { Agent } from './backends/backend.ts';
import { pollWithNews } from './dialogs/news.ts';
import type { Fleet } from './fleet.ts';
import { askJudge, judgeRequestSchema } from './judge.ts';
import { Keyboard } from './keyboard.ts';
import { act } from './lifecycle.ts';
import { followLog, lastLines } from './log.ts';
import { fileTask } from './private-files.ts';
import { Refusal, STATUS_OF_REFUSAL } from './refusal.ts';
import { actionSchema, fileSchema, keySchema, logQuerySchema, messageSchema, typeSchema } from './requests.ts';

const MAX_BODY_BYTES = 1024 * 1024;
/** With no output for this long, a connection is listed as idle. */
const IDLE_AFTER_MS = 30_000;
const FOLLOW_INTERVAL_MS = 500;

/** `linked`: the request came over the host's own connection to the tracker, and needs no token. `tell` asks over it for a poll. */
type Env = { Bindings: { linked: boolean; tell?: (frame: string) => void } };
export type HostApi = Hono<Env>;

export function createApi(fleet: Fleet, token: string): HostApi {
  const keyboard = new Keyboard(fleet);
  const { journal, secrets } = fleet;
  const hidden = (_: string, value: unknown): unknown => (typeof value === 'string' ? secrets.hide(value) : value);
  const json = (c: Context, body: object): Response =>
    c.body(JSON.stringify(body, hidden), { headers: { 'Content-Type': 'application/json' } });
  const text = (lines: string[]): string => secrets.hide(lines.map((line) => `${line}\n`).join(''));
  const app = new Hono<Env>();

  app.get('/health', (c) => c.json({ status: 'ok' }));
  app.use(async (c, next) => {
    const given = /^Bearer +(\S.*)$/i.exec(c.req.header('Authorization') ?? '')?.[1];
    if (c.env.linked || tokensMatch(given, token)) return next();
    throw new Refusal('unauthorized', 'Send "Authorization: Bearer" with the host\'s HOST_TOKEN.');
  });
  app.use(bodyLimit({ maxSize: MAX_BODY_BYTES, onError: tooLarge }));
  app.post('/api/monitoring/agents/*', (_, next) => {
    if (fleet.settings.readOnly) throw new Refusal('read_only', 'The host was started with --read-only.');
    return next();
  });

  app.get('/api/monitoring/connections', async (c) => {
    const listed = (await fleet.list()).filter((agent) => agent.process !== 'released');
    return json(c, {
      connections: listed.map((agent) => connectionOf(fleet, agent)),
      host_protocol: HOST_PROTOCOL,
      max_task_chars: MAX_TASK_CHARS,
    });
  });
  app.get('/api/monitoring/connections/:name/logs', async (c) => {
    const { lines, follow } = checked(logQuerySchema, c.req.query());
    if (follow && c.env.linked) throw new Refusal('bad_request', 'A log cannot be followed over the link.');
    // What has been recorded is still of use while the back end is down.
    const { name } = fleet.watcher.roster.get(c.req.param('name')) ?? (await fleet.find(c.req.param('name')));
    await Promise.allSettled([fleet.watcher.refresh()]);
    await fleet.watcher.readLog(name);
    const tail = text(lastLines(journal, name, lines));
    if (!follow) return c.text(tail);
    const news = followLog(journal, name);
    return streamText(c, async (stream) => {
      for (let part = tail; !stream.aborted; part = stream.aborted ? '' : text(news())) {
        if (part) await stream.write(part);
        await stream.sleep(FOLLOW_INTERVAL_MS);
      }
    });
  });
  app.post('/api/monitoring/agents/:name/action', async (c) => {
    const { action, task, resumeSessionId } = await bodyOf(c, actionSchema);
    const launch = { message: task ?? undefined, resumeSessionId: resumeSessionId ?? undefined };
    return json(c, await act(fleet, c.req.param('name'), action, launch));
  });
  app.post('/api/monitoring/agents/:name/message', async (c) => {
    await keyboard.message(c.req.param('name'), await bodyOf(c, messageSchema));
    return json(c, { success: true, message: 'Sent.' });
  });

  app.post('/api/monitoring/poll', async (c) => {
    const request = await bodyOf(c, pollRequestSchema);
    const { tell } = c.env;
    const reply = await pollWithNews(fleet, request, tell && ((frame) => tell(JSON.stringify(frame, hidden))));
    return json(c, { ...reply, judge: fleet.settings.judge?.name });
  });
  app.post('/api/monitoring/judge', async (c) => {
    const { evidence } = await bodyOf(c, judgeRequestSchema);
    return json(c, await askJudge(fleet.settings, evidence));
  });
  app.post('/api/monitoring/agents/:name/answer', async (c) => {
    const answer = await bodyOf(c, answerSchema);
    const agent = fleet.watcher.roster.get(c.req.param('name'));
    return json(c, fleet.hooks.answer(answer) ?? (await fleet.dialogs.answer(agent, answer)));
  });
  app.post('/api/monitoring/agents/:name/deliver', async (c) => {
    const { offer, send } = await bodyOf(c, deliverRequestSchema);
    return json(c, { via: await fleet.inbox.deliver(offer, fleet.watcher.roster.get(c.req.param('name')), send) });
  });
  app.get('/api/monitoring/agents/:name', async (c) => json(c, await fleet.look(c.req.param('name'))));
  app.post('/api/monitoring/agents/:name/file', async (c) => {
    const { text } = await bodyOf(c, fileSchema);
    await fleet.find(c.req.param('name'));
    return json(c, { line: fileTask(fleet.settings.stateDir, text).line });
  });
  app.post('/api/monitoring/agents/:name/type', async (c) => {
    await keyboard.type(c.req.param('name'), await bodyOf(c, typeSchema));
    return json(c, { success: true, message: 'Typed.' });
  });
  app.post('/api/monitoring/agents/:name/key', async (c) => {
    await keyboard.press(c.req.param('name'), (await bodyOf(c, keySchema)).key);
    return json(c, { success: true, message: 'Pressed.' });
  });

  app.all('*', (c) => {
    throw new Refusal('not_found', `The host has no route ${c.req.method} ${c.req.path}.`);
  });
  app.onError((error, c) => {
    const code = error instanceof Refusal ? error.code : 'failed';
    const message = redact(secrets.hide(errorMessage(error)));
    if (code === 'failed') fleet.settings.say(`${c.req.method} ${c.req.path} failed. ${message}`);
    return c.json({ success: false, message, error: { code, message } }, STATUS_OF_REFUSAL[code]);
  });
  return app;
}

function connectionOf({ journal }: Fleet, { name, process, startedAt }: Agent): object {
  const lastOutputAt = journal.recall<number>('lastOutputAt', name) ?? startedAt;
  return {
    id: name,
    agent_name: name,
    status: process !== 'running' ? 'closing' : Date.now() - lastOutputAt < IDLE_AFTER_MS ? 'active' : 'idle',
    last_message_time: lastOutputAt,
    created_at: startedAt,
    message_count: journal.recall<number>('messageCount', name) ?? 0,
  };
}

async function bodyOf<Body>(c: Context, schema: z.ZodType<Body>): Promise<Body> {
  const body = parseJson((await c.req.text()) || '{}');
  if (body === undefined) throw new Refusal('bad_request', 'The body is not JSON.');
  return checked(schema, body);
}

function checked<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const { data, error } = schema.safeParse(input);
  if (!error) return data;
  const problems = error.issues.slice(0, 5).map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`);
  throw new Refusal('bad_request', problems.join('; '));
}

function tooLarge(): never {
  throw new Refusal('too_large', `The body is over ${MAX_BODY_BYTES} bytes.`);
}
