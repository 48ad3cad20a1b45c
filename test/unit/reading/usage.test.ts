import { describe, expect, it } from 'vitest';
import { loadPricing } from '../../../src/pricing.ts';
import { Ledger, usageOf } from '../../../src/reading/usage/ledger.ts';
import { requestsIn } from '../../../src/reading/usage/requests.ts';
import { claudeReply, codexCount, codexLine, T0 } from '../../support/requests.ts';

const priceOf = await loadPricing();
const count = (cli, lines) => usageOf(requestsIn(cli, lines), priceOf);

describe('Claude Code', () => {
  it("counts a reply once, at its last block's size, wherever it is copied", () => {
    const blocks = [5, 5, 100].map((output_tokens, n) => claudeReply('a', T0 + n, { output_tokens }));
    const usage = count('claude', [...blocks, claudeReply('b', T0 + 9), ...blocks]);
    expect(usage).toMatchObject({ inputTokens: 2000, outputTokens: 200 });
    expect(usage.costUsd).toBeCloseTo(2 * (0.003 + 0.0015), 9);
  });

  it('prices each tier of the cache', () => {
    const cache_creation = { ephemeral_5m_input_tokens: 1000, ephemeral_1h_input_tokens: 2000 };
    const counts = { cache_creation_input_tokens: 3000, cache_creation, cache_read_input_tokens: 10_000 };
    expect(count('claude', [claudeReply('a', T0, counts)]).costUsd).toBeCloseTo(0.0045 + 0.00375 + 0.012 + 0.003, 9);
  });

  it("leaves a subagent's copied replies to its own file, and its size out of the context", () => {
    const reply = claudeReply('a', T0, {}, { isSidechain: true });
    const copy = JSON.stringify({ type: 'progress', data: { type: 'agent_progress', message: JSON.parse(reply) } });
    expect(requestsIn('claude', [copy, reply])).toMatchObject([{ tokens: { inputTokens: 1000 }, context: undefined }]);
  });

  it('claims no size of window that it has not seen', () => {
    const compacted = JSON.stringify({ type: 'system', compactMetadata: { trigger: 'auto', preTokens: 168_000 } });
    const lines = [
      claudeReply('a', T0),
      compacted,
      claudeReply('b', T0),
      claudeReply('c', T0, { input_tokens: 300_000 }),
    ];
    expect(requestsIn('claude', lines).map(({ context }) => context.window)).toEqual([undefined, 200_000, 1_000_000]);
  });

  it('gives no cost for an unknown model, and lets a reply with no tokens hide none', () => {
    const synthetic = claudeReply('s', T0, { input_tokens: 0, output_tokens: -3 }, { model: '<synthetic>' });
    expect(count('claude', [claudeReply('a', T0), synthetic, '{"usage": ']).costUsd).toBeCloseTo(0.0045, 9);
    expect(count('claude', [claudeReply('a', T0, {}, { model: 'home-made' })])).toMatchObject({
      inputTokens: 1000,
      costUsd: null,
    });
  });
});

describe('Codex', () => {
  const model = codexLine(T0, 'turn_context', { model: 'gpt-5' });

  it('counts a request only when the running total moves, and takes the cache out of its input', () => {
    const usage = count('codex', [
      model,
      codexCount(T0 + 1, 1050),
      codexCount(T0 + 900, 1050),
      codexCount(T0 + 5000, 2100),
    ]);
    expect(usage).toMatchObject({ inputTokens: 800, cacheReadTokens: 1200, outputTokens: 100 });
    expect(usage.costUsd).toBeCloseTo(2 * (0.0005 + 0.000075 + 0.0005), 9);
  });

  it("skips a fork's copy of its parent's counters", () => {
    const header = codexLine(T0, 'session_meta', { id: 'b', forked_from_id: 'a' });
    const copied = [codexCount(T0 + 3, 1050), codexCount(T0 + 4, 2100), codexCount(T0 + 1300, 2100)];
    expect(count('codex', [header, model, ...copied, codexCount(T0 + 9000, 3150)]).outputTokens).toBe(50);
  });

  it('reads the context and the usage limits', () => {
    const limits = { primary: { used_percent: 16, window_minutes: 300, resets_at: 1_800_000_000 }, secondary: null };
    const [request] = requestsIn('codex', [model, codexCount(T0, 1050, limits)]);
    expect(new Ledger(priceOf).count(request)[0].gauges).toEqual([
      { name: 'context', usedPercent: 10 },
      { name: '5h limit', usedPercent: 16, resetAt: 1_800_000_000_000 },
    ]);
  });
});

it('counts a rewritten Gemini message once, with its thoughts, from lines or from one document', () => {
  const tokens = { input: 1000, cached: 400, output: 50, thoughts: 30, tool: 0, total: 1080 };
  const message = { type: 'gemini', id: 'a', timestamp: new Date(T0).toISOString(), model: 'gemini-2.5-flash', tokens };
  const usage = count('gemini', [JSON.stringify(message), JSON.stringify({ ...message, toolCalls: [] })]);
  expect(usage).toMatchObject({ inputTokens: 600, cacheReadTokens: 400, outputTokens: 80 });
  expect(count('gemini', [JSON.stringify({ messages: [message] }, null, 2)])).toEqual(usage);
});
