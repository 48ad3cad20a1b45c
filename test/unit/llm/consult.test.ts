import { describe, expect, it, onTestFinished } from 'vitest';
import { configSchema } from '../../../src/config/schema.ts';
import { EMPTY_SITUATION } from '../../../src/domain/situation.ts';
import { checkModel, consult } from '../../../src/llm/index.ts';
import { startServer } from '../../support/loopback.ts';
import { MODEL_REPLIES, VERDICT } from '../../support/model-replies.ts';

const KEY = 'made-up-key';
const { reminder, ...analysis } = VERDICT;
const question = {
  agent: 'Frontend',
  situation: { ...EMPTY_SITUATION, logLines: ['Read config.json'] },
  rules: { ...analysis, status: 'stuck', confidence: 60 },
  draft: 'You are repeating yourself.',
};
const failure = (status, message, headers = {}) => Response.json({ error: { message } }, { status, headers });

describe.each([
  ['claude', '/v1/messages', 'authorization'],
  ['codex', '/responses', 'authorization'],
  ['gemini', '/v1/models/gemini-3.5-flash-lite:generateContent', 'x-goog-api-key'],
])('%s, through its SDK', (provider, path, keyHeader) => {
  const reply = MODEL_REPLIES[provider];

  async function serve(handler, settings = {}) {
    const server = await startServer(handler);
    onTestFinished(server.close);
    const { llm } = configSchema.parse({ llm: { provider, apiKey: KEY, baseUrl: server.url, timeout: '50s' } });
    const config = { ...llm, ...settings };
    return { server, config, ask: () => consult(config, question, fetch) };
  }

  it('returns the analysis, the reminder, the tokens and the cost', async () => {
    const { server, ask } = await serve(() => reply(JSON.stringify(VERDICT)), { price: { input: 2, output: 10 } });
    expect(await ask()).toMatchObject({
      outcome: 'ok',
      analysis: { ...analysis, status: 'stuck' },
      reminder,
      inputTokens: 3000,
      outputTokens: 300,
      costUsd: 0.009,
    });
    const [request] = server.requests;
    expect(request.path).toBe(path);
    expect(request.headers[keyHeader]).toContain(KEY);
    expect(request.body).toContain('Read config.json');
    expect(request.body).toContain('"additionalProperties":false');
  });

  it.each([
    ['refusal', () => reply('I cannot help.', 'refusal')],
    ['truncated', () => reply(JSON.stringify(VERDICT), 'truncated')],
    ['bad_json', () => reply('It looks stuck to me.')],
    ['invalid_analysis', () => reply(JSON.stringify({ ...VERDICT, confidence: 400 }))],
  ])('names %s, and still counts the tokens', async (outcome, handler) => {
    const result = await (await serve(handler)).ask();
    expect(result).toMatchObject({ outcome, inputTokens: 3000, outputTokens: 300 });
    expect(result.analysis).toBeUndefined();
  });

  it.each([
    [{ outcome: 'rate_limited', retryAfterMs: 30_000 }, () => failure(429, 'Slow down', { 'retry-after': '30' })],
    [{ outcome: 'overloaded', detail: 'HTTP 529: Overloaded' }, () => failure(529, 'Overloaded')],
    [{ outcome: 'quota' }, () => failure(429, 'insufficient_quota')],
    [{ outcome: 'quota' }, () => failure(429, 'credit_balance_exhausted')],
    [{ outcome: 'quota' }, () => failure(400, 'You have reached your specified API usage limits.')],
    [{ outcome: 'auth', detail: 'HTTP 401: Wrong key [redacted]' }, () => failure(401, `Wrong key ${KEY}`)],
    [{ outcome: 'server_error' }, () => new Response('<html>Bad gateway</html>', { status: 502 })],
    [{ outcome: 'rejected' }, () => new Response(null, { status: 307, headers: { location: '/elsewhere' } })],
    [{ outcome: 'too_large' }, () => reply('x'.repeat(300_000))],
    [{ outcome: 'bad_reply' }, () => new Response('<html>Sign in</html>')],
    [{ outcome: 'bad_reply' }, () => ({})],
    [{ outcome: 'network' }, (_, response) => void response.destroy()],
  ])('gives %o after one request', async (expected, handler) => {
    const { server, ask } = await serve(handler);
    expect(await ask()).toMatchObject(expected);
    expect(server.requests).toHaveLength(1);
  });

  it.each([
    ['never starts', () => new Promise(() => {})],
    ['stops halfway', (_, response) => void response.write('{"id":')],
  ])('gives up on a reply that %s', async (_, handler) => {
    expect(await (await serve(handler, { timeout: 200 })).ask()).toMatchObject({ outcome: 'timeout' });
  });

  it('sends nothing without a key', async () => {
    const { server, ask } = await serve(() => ({}), { apiKey: '' });
    expect(await ask()).toMatchObject({ outcome: 'no_key' });
    expect(server.requests).toEqual([]);
  });

  it('has a cost for its default model, and none for one whose price it does not know', async () => {
    expect((await (await serve(() => reply(JSON.stringify(VERDICT)))).ask()).costUsd).toBeGreaterThan(0);
    const result = await (await serve(() => reply(JSON.stringify(VERDICT)), { model: 'another' })).ask();
    expect(result).toMatchObject({ outcome: 'ok', model: 'another', costUsd: undefined });
  });

  it('names a workspace only to Anthropic, and only if it has one', async () => {
    for (const workspaceId of ['wrkspc_1', undefined]) {
      const { server, ask, config } = await serve(() => reply(JSON.stringify(VERDICT)), { workspaceId });
      await ask();
      const expected = config.provider === 'claude' ? workspaceId : undefined;
      expect(server.requests[0].headers['anthropic-workspace-id']).toBe(expected);
    }
  });

  it('is checked by a real call', async () => {
    const good = await serve(() => reply(JSON.stringify(VERDICT)));
    const bad = await serve(() => failure(404, 'No such model'));
    expect(await checkModel(good.config, fetch)).toEqual({ ok: true, detail: expect.stringContaining('3300 tokens') });
    expect(await checkModel(bad.config, fetch)).toEqual({
      ok: false,
      detail: expect.stringContaining('No such model'),
    });
  });
});
