import type { Response as ModelResponse } from 'openai/resources/responses/responses';
import { MAX_OUTPUT_TOKENS, type ModelReply, type ModelRequest, type Provider } from '../provider.ts';

function endingOf({ status, incomplete_details }: ModelResponse, refused: boolean): ModelReply['ending'] {
  if (refused || incomplete_details?.reason === 'content_filter') return 'refusal';
  if (status === 'incomplete') return 'truncated';
  return status === 'completed' ? 'complete' : 'bad_reply';
}

async function ask(request: ModelRequest): Promise<ModelReply> {
  const { default: OpenAI } = await import('openai');
  const client = new OpenAI({
    apiKey: request.apiKey,
    organization: null,
    project: null,
    baseURL: request.baseUrl,
    fetch: request.fetch,
    timeout: request.timeoutMs,
    maxRetries: 0,
    logLevel: 'off',
  });
  const response = await client.responses.create({
    model: request.model,
    max_output_tokens: MAX_OUTPUT_TOKENS,
    instructions: request.system,
    input: request.user,
    text: { format: { type: 'json_schema', name: 'analysis', schema: request.schema, strict: true } },
    store: false,
    ...(request.brief && { reasoning: { effort: 'low' } }),
  });
  // Remarks on the way to the answer come as messages too.
  const parts = response.output.flatMap((item) =>
    item.type === 'message' && item.phase !== 'commentary' ? item.content : [],
  );
  const refused = parts.some((part) => part.type === 'refusal');
  return {
    ending: endingOf(response, refused),
    text: parts.map((part) => (part.type === 'output_text' ? part.text : '')).join(''),
    inputTokens: response.usage?.input_tokens ?? 0,
    outputTokens: response.usage?.output_tokens ?? 0,
  };
}

export const codex: Provider = {
  defaultModel: 'gpt-6-luna',
  baseUrl: 'https://api.openai.com/v1',
  ask,
};
