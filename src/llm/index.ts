import type { LlmConfig } from '../config/schema.ts';
import type { Analysis } from '../domain/analysis.ts';
import { hideKnown, redact } from '../domain/redact.ts';
import { EMPTY_SITUATION } from '../domain/situation.ts';
import { clip, errorMessage, oneLine } from '../domain/text.ts';
import type { Fetcher } from '../fetching.ts';
import { loadPricing } from '../pricing.ts';
import { Exchange, type Fault } from './exchange.ts';
import { promptFor, type Question } from './prompt.ts';
import type { ModelReply, Provider } from './provider.ts';
import { claude } from './providers/claude.ts';
import { codex } from './providers/codex.ts';
import { gemini } from './providers/gemini.ts';
import { readVerdict, VERDICT_JSON_SCHEMA } from './verdict.ts';

export type { Question } from './prompt.ts';

const PROVIDERS: Record<LlmConfig['provider'], Provider> = { claude, codex, gemini };

const UNUSABLE = {
  refusal: 'the model declined to answer',
  truncated: 'the answer was cut off',
  bad_reply: 'the reply holds no finished answer',
};

export type Outcome = 'ok' | 'no_key' | 'bad_json' | 'invalid_analysis' | keyof typeof UNUSABLE | Fault['outcome'];

export interface Consultation {
  outcome: Outcome;
  /** Why there is no verdict, in words fit for a log. */
  detail?: string;
  analysis?: Analysis;
  /** The draft, reworded. Absent when the model's wording may not be used. */
  reminder?: string;
  retryAfterMs?: number;
  provider: LlmConfig['provider'];
  model: string;
  inputTokens: number;
  outputTokens: number;
  /** Absent when the model's price is not known. */
  costUsd?: number;
}

async function usageOf(
  reply: ModelReply,
  model: string,
  price: LlmConfig['price'],
): Promise<Pick<Consultation, 'inputTokens' | 'outputTokens' | 'costUsd'>> {
  const counted = (tokens: number): number => (Number.isSafeInteger(tokens) && tokens > 0 ? tokens : 0);
  const tokens = { inputTokens: counted(reply.inputTokens), outputTokens: counted(reply.outputTokens) };
  const costUsd = price
    ? (tokens.inputTokens * price.input + tokens.outputTokens * price.output) / 1_000_000
    : (await loadPricing())(model, tokens, Date.now());
  return { ...tokens, costUsd: costUsd ?? undefined };
}

/** Asks the model once. It never throws: any outcome but `ok` means that the rules and the template stand. */
export async function consult(config: LlmConfig, question: Question, fetcher: Fetcher): Promise<Consultation> {
  const provider = PROVIDERS[config.provider];
  const { apiKey, workspaceId, model = provider.defaultModel, baseUrl = provider.baseUrl, timeout: timeoutMs } = config;
  const call = { provider: config.provider, model, inputTokens: 0, outputTokens: 0 };
  if (!apiKey) return { ...call, outcome: 'no_key', detail: 'no key is set' };
  const usual = model === provider.defaultModel;
  const exchange = new Exchange(fetcher);
  try {
    const settings = { model, apiKey, workspaceId, baseUrl, timeoutMs, brief: usual, schema: VERDICT_JSON_SCHEMA };
    const asked = provider.ask({ ...settings, ...promptFor(question), fetch: exchange.fetch });
    const reply = await exchange.finish(asked, timeoutMs);
    const paid = { ...call, ...(await usageOf(reply, model, config.price)) };
    if (reply.ending !== 'complete') return { ...paid, outcome: reply.ending, detail: UNUSABLE[reply.ending] };
    return { ...paid, outcome: 'ok', ...readVerdict(reply.text, question.draft) };
  } catch (error) {
    const fault = exchange.fault ?? { outcome: 'bad_reply', detail: `the reply is unreadable: ${errorMessage(error)}` };
    return { ...call, ...fault, detail: clip(oneLine(redact(hideKnown(fault.detail, [apiKey]))), 300) };
  }
}

const SAMPLE: Question = {
  agent: 'Sample',
  situation: { ...EMPTY_SITUATION, task: 'Fix the failing test', logLines: ['$ npm test', '12 passed'] },
  rules: {
    status: 'working',
    condition: 'working',
    confidence: 50,
    reason: 'New output',
    evidence: [],
    recommendation: 'none',
    safeToType: true,
  },
};

/** Makes one small, real call, so that the key, the model's name and its structured output are all tried. */
export async function checkModel(config: LlmConfig, fetcher: Fetcher): Promise<{ ok: boolean; detail: string }> {
  const { outcome, detail, model, inputTokens, outputTokens } = await consult(config, SAMPLE, fetcher);
  if (outcome !== 'ok') return { ok: false, detail: `${model} gave no verdict (${outcome}): ${detail}` };
  return { ok: true, detail: `${model} answered, using ${inputTokens + outputTokens} tokens` };
}
