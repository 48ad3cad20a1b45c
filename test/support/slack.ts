import { createHmac } from 'node:crypto';
import { type Received, startServer } from './loopback.ts';

/** Slack's Web API, as far as the tracker uses it. `refuse` returns an error code or a whole reply. */
export async function startSlack(refuse: (call) => string | Response | undefined = () => undefined) {
  const calls = [];
  const server = await startServer((request: Received) => {
    const form = Object.fromEntries(new URLSearchParams(request.body));
    const call = { ...form, method: request.path.split('/').at(-1), blocks: form.blocks && JSON.parse(form.blocks) };
    calls.push(call);
    const refusal = refuse(call) ?? (call.method !== 'auth.test' && !form.text ? 'no_text' : undefined);
    if (refusal) return refusal instanceof Response ? refusal : { ok: false, error: refusal };
    return { ok: true, channel: 'C1', ts: form.ts ?? `1000.${calls.length}`, team: 'Acme', user: 'tracker' };
  });
  const settings = { slackToken: 'xoxb-test', slackChannel: '#agents', slackApiUrl: `${server.url}/api` };
  return { ...server, calls, settings };
}

export function signedBySlack(secret: string, form: Record<string, string>, at = Date.now()) {
  const body = new URLSearchParams(form).toString();
  const timestamp = String(Math.floor(at / 1000));
  const headers = {
    'Content-Type': 'application/x-www-form-urlencoded',
    'X-Slack-Request-Timestamp': timestamp,
    'X-Slack-Signature': `v0=${createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex')}`,
  };
  return { method: 'POST', headers, body };
}
