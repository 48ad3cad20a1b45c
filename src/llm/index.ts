import type { LlmConfig } from '../config/schema.ts';
import type { Analysis } from '../domain/analysis.ts';
import type { Situation } from '../domain/situation.ts';
import type { Fetcher } from '../relays/client.ts';

export interface Question {
  agent: string;
  situation: Situation;
  rules: Analysis;
  /** The template's reminder, to be reworded. */
  draft?: string;
}

export interface Consultation {
  outcome: string;
  /** Why there is no verdict, in words fit for a log. */
  detail?: string;
  analysis?: Analysis;
  reminder?: string;
  retryAfterMs?: number;
  provider: LlmConfig['provider'];
  model: string;
  inputTokens: number;
  outputTokens: number;
  costUsd?: number;
}

export async function consult(config: LlmConfig, _question: Question, _fetcher: Fetcher): Promise<Consultation> {
  return { outcome: 'no_key', provider: config.provider, model: config.model ?? '', inputTokens: 0, outputTokens: 0 };
}

export async function checkModel(_config: LlmConfig, _fetcher: Fetcher): Promise<{ ok: boolean; detail: string }> {
  return { ok: false, detail: 'no provider is available' };
}
