import { MAX_OUTPUT_TOKENS, type ModelReply, type ModelRequest, type Provider } from '../provider.ts';

const ENDINGS = new Map<string | undefined, ModelReply['ending']>([
  ['STOP', 'complete'],
  ['MAX_TOKENS', 'truncated'],
  ['SAFETY', 'refusal'],
  ['RECITATION', 'refusal'],
  ['BLOCKLIST', 'refusal'],
  ['PROHIBITED_CONTENT', 'refusal'],
  ['SPII', 'refusal'],
]);

async function ask(request: ModelRequest): Promise<ModelReply> {
  // The web build is the one that runs in a Worker, and it reads no credentials from the machine.
  const { GoogleGenAI, ThinkingLevel } = await import('@google/genai/web');
  const client = new GoogleGenAI({
    apiKey: request.apiKey,
    httpOptions: { baseUrl: request.baseUrl, fetch: request.fetch },
  });
  const response = await client.models.generateContent({
    model: request.model,
    contents: request.user,
    config: {
      systemInstruction: request.system,
      maxOutputTokens: MAX_OUTPUT_TOKENS,
      responseMimeType: 'application/json',
      responseJsonSchema: request.schema,
      ...(request.brief && { thinkingConfig: { thinkingLevel: ThinkingLevel.LOW } }),
    },
  });
  const candidate = response.candidates?.[0];
  const usage = response.usageMetadata;
  return {
    ending: response.promptFeedback?.blockReason ? 'refusal' : (ENDINGS.get(candidate?.finishReason) ?? 'bad_reply'),
    text: (candidate?.content?.parts ?? []).map((part) => (part.thought ? '' : (part.text ?? ''))).join(''),
    inputTokens: usage?.promptTokenCount ?? 0,
    outputTokens: (usage?.candidatesTokenCount ?? 0) + (usage?.thoughtsTokenCount ?? 0),
  };
}

export const gemini: Provider = {
  defaultModel: 'gemini-3.5-flash-lite',
  baseUrl: 'https://generativelanguage.googleapis.com',
  ask,
};
