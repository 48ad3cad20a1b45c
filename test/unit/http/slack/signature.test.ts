import { expect, it } from 'vitest';
import { verifySignature } from '../../../../src/http/slack/signature.ts';
import { T0 } from '../../../support/alerts.ts';
import { signedBySlack } from '../../../support/slack.ts';

const { headers, body } = signedBySlack('secret', { text: 'status é' }, T0);
const signature = headers['X-Slack-Signature'];

function verify({ secret = 'secret', now = T0, text = body, ...changes }) {
  return verifySignature(secret, { headers: new Headers({ ...headers, ...changes }), body: Buffer.from(text) }, now);
}

it('takes a signed request for five minutes either way', () => {
  for (const now of [T0 - 300_000, T0 + 300_000])
    expect(verify({ now })).toEqual({ signature, expiresAt: T0 + 300_000 });
});

it.each([
  [{ now: T0 + 300_001 }, 'timestamp'],
  [{ now: T0 - 300_001 }, 'timestamp'],
  [{ secret: 'other' }, 'does not match'],
  [{ text: `${body}&user_id=U1` }, 'does not match'],
  [{ 'X-Slack-Request-Timestamp': String(T0 / 1000 + 1) }, 'does not match'],
  [{ 'X-Slack-Request-Timestamp': 'NaN' }, 'not signed'],
  [{ 'X-Slack-Signature': '' }, 'not signed'],
  [{ 'X-Slack-Signature': `v0=${signature.slice(3).toUpperCase()}` }, 'not signed'],
])('refuses %j', (changes, words) => {
  expect(verify(changes).error).toContain(words);
});
