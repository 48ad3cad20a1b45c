import type { Prompt } from './prompt.ts';

/** Room for the model's thinking as well as its short answer. */
export const MAX_OUTPUT_TOKENS = 4096;

export interface ModelRequest extends Prompt {
  model: string;
  apiKey: string;
  workspaceId?: string;
  baseUrl: string;
  /** Ask for little thinking. Not every model accepts the setting. */
  brief: boolean;
  timeoutMs: number;
  /** The JSON Schema of the answer. */
  schema: Record<string, unknown>;
  fetch: (input: string | URL | Request, init?: RequestInit) => Promise<Response>;
}

export interface ModelReply {
  ending: 'complete' | 'refusal' | 'truncated' | 'bad_reply';
  text: string;
  inputTokens: number;
  outputTokens: number;
}

export interface Provider {
  defaultModel: string;
  /** Given to the SDK, which would otherwise look in the environment. */
  baseUrl: string;
  /** One request, with no retries. The SDK is loaded on first use, so a tracker with no model never pays for it. */
  ask(request: ModelRequest): Promise<ModelReply>;
}
