export const VERDICT = {
  condition: 'loop',
  confidence: 88,
  reason: 'It keeps reading one file.',
  evidence: ['Read config.json'],
  recommendation: 'remind',
  safeToType: true,
  reminder: 'You have read config.json four times. Use what it says and move on.',
};

type Ending = 'complete' | 'truncated' | 'refusal';

/** Each provider's reply on the wire, with thinking before the answer, at 3,000 tokens in and 300 out. */
export const MODEL_REPLIES = {
  claude: (text: string, ending: Ending = 'complete') => ({
    id: 'msg_1',
    type: 'message',
    role: 'assistant',
    content: [
      { type: 'thinking', thinking: 'Let me see.', signature: 's' },
      { type: 'text', text },
    ],
    stop_reason: { complete: 'end_turn', truncated: 'max_tokens', refusal: 'refusal' }[ending],
    usage: { input_tokens: 3000, output_tokens: 300 },
  }),
  codex: (text: string, ending: Ending = 'complete') => ({
    id: 'resp_1',
    object: 'response',
    status: ending === 'truncated' ? 'incomplete' : 'completed',
    incomplete_details: ending === 'truncated' ? { reason: 'max_output_tokens' } : null,
    output: [
      { type: 'reasoning', summary: [] },
      {
        type: 'message',
        role: 'assistant',
        phase: 'commentary',
        content: [{ type: 'output_text', text: 'Let me see.' }],
      },
      {
        type: 'message',
        role: 'assistant',
        content: [ending === 'refusal' ? { type: 'refusal', refusal: text } : { type: 'output_text', text }],
      },
    ],
    usage: { input_tokens: 3000, output_tokens: 300 },
  }),
  gemini: (text: string, ending: Ending = 'complete') => ({
    candidates: [
      {
        content: { role: 'model', parts: [{ thought: true, text: 'Let me see.' }, { text }] },
        finishReason: { complete: 'STOP', truncated: 'MAX_TOKENS', refusal: 'SAFETY' }[ending],
      },
    ],
    usageMetadata: { promptTokenCount: 3000, candidatesTokenCount: 100, thoughtsTokenCount: 200 },
  }),
};
