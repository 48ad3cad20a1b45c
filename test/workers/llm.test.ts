import { expect, it } from 'vitest';
import { checkModel } from '../../src/llm/index.ts';
import { MODEL_REPLIES, VERDICT } from '../support/model-replies.ts';

it.each(['claude', 'codex', 'gemini'])('loads and runs the SDK for %s in workerd', async (provider) => {
  const config = { provider, apiKey: 'made-up-key', timeout: 50_000, dailyBudget: 1 };
  const fetcher = async (url, init) => {
    expect(await new Request(url, init).text()).toContain('12 passed');
    return Response.json(MODEL_REPLIES[provider](JSON.stringify(VERDICT)));
  };
  expect(await checkModel(config, fetcher)).toEqual({ ok: true, detail: expect.stringContaining('3300 tokens') });
});
