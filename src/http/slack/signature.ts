import { Buffer } from 'node:buffer';
import { createHmac, timingSafeEqual } from 'node:crypto';
import { MINUTE, SECOND } from '../../domain/duration.ts';

const MAX_CLOCK_SKEW = 5 * MINUTE;

/** `expiresAt` is when the same request would be refused for its age. */
export interface SignedRequest {
  signature: string;
  expiresAt: number;
}

export function signatureOf(secret: string, timestamp: string, body: Uint8Array | string): string {
  return `v0=${createHmac('sha256', secret).update(`v0:${timestamp}:`).update(body).digest('hex')}`;
}

/** Only one spelling of a signature is taken, so that a replay cannot pass for a new request. */
export function verifySignature(
  secret: string,
  request: { headers: Headers; body: Uint8Array },
  now: number,
): SignedRequest | { error: string } {
  const timestamp = request.headers.get('X-Slack-Request-Timestamp') ?? '';
  const signature = request.headers.get('X-Slack-Signature') ?? '';
  if (!/^\d{1,12}$/.test(timestamp) || !/^v0=[0-9a-f]{64}$/.test(signature)) {
    return { error: 'The request is not signed by Slack.' };
  }
  if (!timingSafeEqual(Buffer.from(signatureOf(secret, timestamp, request.body)), Buffer.from(signature))) {
    return {
      error: "The signature does not match. Check SLACK_SIGNING_SECRET against the Slack app's signing secret.",
    };
  }
  const sentAt = Number(timestamp) * SECOND;
  if (Math.abs(now - sentAt) > MAX_CLOCK_SKEW) return { error: "The request's timestamp is too far from the present." };
  return { signature, expiresAt: sentAt + MAX_CLOCK_SKEW };
}
