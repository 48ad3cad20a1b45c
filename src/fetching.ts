import { Buffer } from 'node:buffer';
import { SECOND } from './domain/duration.ts';

/** `fetch`, or something that counts requests or carries them over a host's link. */
export type Fetcher = (url: string, init?: RequestInit) => Promise<Response>;

/** The first `maxBytes` of a body, and whether that is all of it. The rest is not read. */
export async function readCapped(response: Response, maxBytes: number): Promise<{ text: string; whole: boolean }> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    chunks.push(chunk);
    size += chunk.byteLength;
    if (size > maxBytes) break;
  }
  return { text: new TextDecoder().decode(Buffer.concat(chunks, Math.min(size, maxBytes))), whole: size <= maxBytes };
}

/** A `Retry-After` header, which holds seconds or a date. */
export function retryAfterMs(header: string | null | undefined, now: number): number | undefined {
  if (!header) return undefined;
  const ms = Number.isNaN(Number(header)) ? Date.parse(header) - now : Number(header) * SECOND;
  return ms > 0 ? Math.ceil(ms) : undefined;
}
