import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import * as z from 'zod';
import type { Fetcher } from '../../../src/fetching.ts';
import { RelayError } from '../../../src/relays/client.ts';
import { MAX_IN_FLIGHT, pathSegment, RelayHttp, readEach } from '../../../src/relays/http.ts';
import { startServer } from '../../support/loopback.ts';

const KEY = 'correct-horse-battery';
const schema = z.object({ agents: z.array(z.string()) });
const HTML = { 'content-type': 'text/html' };

function httpWith(fetcher: Fetcher, url = 'http://relay.test') {
  const headers = { Authorization: `Bearer ${KEY}`, 'CF-Access-Client-Id': 'client.access' };
  return new RelayHttp({ url, headers }, { fetch: fetcher, timeoutMs: 30_000 });
}
const listFrom = (response: Response) => httpWith(async () => response).json('/list?cursor=1', schema);

afterEach(() => vi.useRealTimers());

describe('a request to a relay', () => {
  it('carries the extra headers and a JSON body', async () => {
    const server = await startServer(() => ({ agents: ['a'] }));
    const reply = await httpWith(fetch, server.url).json('/list', schema, { method: 'POST', body: { n: 1 } });
    await server.close();
    expect(reply).toEqual({ agents: ['a'] });
    expect(server.requests).toMatchObject([
      { body: '{"n":1}', headers: { 'cf-access-client-id': 'client.access', 'content-type': 'application/json' } },
    ]);
  });

  it.each([
    ['a refused key', 401, '{"error":{"message":"Bad key"}}', {}, 'refused_key', 'refused the key (HTTP 401: Bad key)'],
    ["a proxy's refusal", 403, '<html><title>Forbidden</title>', HTML, 'refused_key', 'A proxy'],
    ['an error page', 502, '<!DOCTYPE html><title>Bad gateway</title>', HTML, 'bad_reply', 'HTTP 502: Bad gateway'],
    ['a sign-in page', 200, '<html>Sign in</html>', HTML, 'bad_reply', 'An HTML page'],
    ['a failure sent as a success', 200, '{"success":false,"agents":[]}', {}, 'rejected', 'a failure for GET /list'],
    ['a relay that is starting', 503, 'broker is starting', {}, 'rejected', 'HTTP 503: broker is starting'],
    ["a gateway's plain error", 502, 'error code: 502', {}, 'bad_reply', 'HTTP 502'],
    ["a gateway's timeout", 504, '{"message":"timed out"}', {}, 'bad_reply', 'timed out'],
    ["the relay's own 502", 502, '{"success":false,"message":"no recipient"}', {}, 'rejected', 'no recipient'],
    ['a missing route', 404, '<pre>Cannot GET</pre>', HTML, 'unsupported', 'no route GET /list'],
    ['a missing thing', 404, '{"message":"No such agent"}', {}, 'not_found', 'No such agent'],
    ['half a reply', 200, '{"agents":[', {}, 'bad_reply', 'is not JSON'],
    ['another shape', 200, '{"agents":[1]}', {}, 'bad_reply', 'agents.0'],
    ['a move', 301, '', { location: 'https://new.test/?t=1' }, 'bad_reply', 'to https://new.test (HTTP 301)'],
    ['Access', 302, '', { location: 'https://a.cloudflareaccess.com/login' }, 'refused_key', 'Cloudflare Access'],
  ])('names %s', async (_, status, body, headers, fault, words) => {
    await expect(listFrom(new Response(body, { status, headers }))).rejects.toMatchObject({
      fault,
      message: expect.stringContaining(words),
    });
  });

  it('takes a log that quotes a page, or is mislabelled as one, for a log', async () => {
    for (const reply of [new Response('<html> is what curl got'), new Response('building', { headers: HTML })]) {
      await expect(httpWith(async () => reply).text('/logs')).resolves.toMatch(/curl|building/);
    }
  });

  it('never hands the key to the target of a redirect', async () => {
    const target = await startServer(() => ({ agents: [] }));
    const relay = await startServer(() => Response.redirect(target.url, 307));
    await expect(httpWith(fetch, relay.url).json('/list', schema)).rejects.toMatchObject({ fault: 'bad_reply' });
    await Promise.all([target.close(), relay.close()]);
    expect(target.requests).toEqual([]);
  });

  it('says why the relay could not be reached', async () => {
    const server = await startServer();
    await server.close();
    await expect(httpWith(fetch, server.url).text('/')).rejects.toMatchObject({
      fault: 'network',
      message: expect.stringContaining('ECONNREFUSED'),
    });
  });

  it('keeps a key that the relay echoes out of the error', async () => {
    const reply = Response.json({ error: `${KEY} is\nwrong` }, { status: 401 });
    await expect(listFrom(reply)).rejects.toThrow('The relay refused the key (HTTP 401: [redacted] is wrong)');
  });

  it('stops reading an endless reply', async () => {
    const cancel = vi.fn();
    const body = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(65_536)), cancel });
    await expect(listFrom(new Response(body))).rejects.toThrow('is over 2097152 bytes');
    expect(cancel).toHaveBeenCalledOnce();
  });

  it.each([
    ['never answers', () => new Promise<Response>(() => {})],
    ['never ends its body', async () => new Response(new ReadableStream())],
  ])('gives up on a relay that %s', async (_, fetcher) => {
    vi.useFakeTimers();
    const outcome = httpWith(fetcher)
      .text('/list')
      .catch((error) => error);
    await vi.advanceTimersByTimeAsync(30_000);
    expect(await outcome).toMatchObject({ fault: 'timeout', message: 'The relay did not answer GET /list within 30s' });
  });

  it('turns any other reply into a short RelayError', async () => {
    const reply = fc.tuple(fc.integer({ min: 400, max: 599 }), fc.oneof(fc.json(), fc.string({ size: 'xlarge' })));
    await fc.assert(
      fc.asyncProperty(reply, async ([status, body]) => {
        const error = await listFrom(new Response(body, { status })).catch((caught) => caught);
        expect(error).toBeInstanceOf(RelayError);
        expect(error.message.length).toBeLessThanOrEqual(400);
      }),
      { seed: 1, numRuns: 200 },
    );
  });
});

describe('reading many agents', () => {
  it('keeps six in flight and starts none after the timeout', async () => {
    vi.useFakeTimers();
    const started: number[] = [];
    const done = readEach([...Array(40).keys()], 1000, async (item) => {
      started.push(item);
      await new Promise((resolve) => setTimeout(resolve, 600));
    });
    expect(started).toHaveLength(MAX_IN_FLIGHT);
    await vi.runAllTimersAsync();
    await done;
    expect(started).toEqual([...Array(2 * MAX_IN_FLIGHT).keys()]);
  });

  it('keeps a name inside its segment of the path', () => {
    expect(pathSegment('../a b?#\ud800')).toBe('..%2Fa%20b%3F%23%EF%BF%BD');
    expect(() => pathSegment('..')).toThrow(RelayError);
  });
});
