/** Transcript lines that tell of tokens, in the CLIs' own shapes. */
export const T0 = Date.UTC(2026, 2, 2, 9);

const iso = (at) => new Date(at).toISOString();

export function claudeReply(id, at, usage = {}, more = {}) {
  const {
    model = 'claude-sonnet-4-5',
    content = [{ type: 'text', text: 'On it.' }],
    stop = 'tool_use',
    ...line
  } = more;
  const counts = { input_tokens: 1000, output_tokens: 100, ...usage };
  const message = { id: `msg_${id}`, model, content, stop_reason: stop, usage: counts };
  return JSON.stringify({ type: 'assistant', requestId: `req_${id}`, timestamp: iso(at), message, ...line });
}

export function codexLine(at, type, payload) {
  return JSON.stringify({ timestamp: iso(at), type, payload });
}

export function codexCount(at, total, limits?) {
  const last = {
    input_tokens: 1000,
    cached_input_tokens: 600,
    output_tokens: 50,
    reasoning_output_tokens: 20,
    total_tokens: 1050,
  };
  const info = { total_token_usage: { total_tokens: total }, last_token_usage: last, model_context_window: 10_500 };
  return codexLine(at, 'event_msg', { type: 'token_count', info, rate_limits: limits });
}
