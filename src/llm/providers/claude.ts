import { MAX_OUTPUT_TOKENS, type ModelReply, type ModelRequest, type Provider } from '../provider.ts';

const ENDINGS = new Map<string | null, ModelReply['ending']>([
  ['end_turn', 'complete'],
  ['refusal', 'refusal'],
  ['max_tokens', 'truncated'],
  ['model_context_window_exceeded', 'truncated'],
]);

async function ask(request: ModelRequest): Promise<ModelReply> {
  const { default: Anthropic } = await import('@anthropic-ai/sdk');
  const client = new Anthropic({
    apiKey: request.apiKey,
    authToken: null,
    baseURL: request.baseUrl,
    fetch: request.fetch,
    timeout: request.timeoutMs,
    maxRetries: 0,
    logLevel: 'off',
    openTelemetry: false,
  });
  const message = await client.messages.create({
    model: request.model,
    workspace_id: request.workspaceId,
    max_tokens: MAX_OUTPUT_TOKENS,
    system: request.system,
    messages: [{ role: 'user', content: request.user }],
    output_config: { format: { type: 'json_schema', schema: request.schema }, ...(request.brief && { effort: 'low' }) },
  });
  return {
    ending: ENDINGS.get(message.stop_reason) ?? 'bad_reply',
    text: message.content.map((block) => (block.type === 'text' ? block.text : '')).join(''),
    inputTokens: message.usage?.input_tokens,
    outputTokens: message.usage?.output_tokens,
  };
}

export const claude: Provider = {
  defaultModel: 'claude-haiku-5-5',
  baseUrl: 'https://api.anthropic.com',
  ask,
};
