import { once } from 'node:events';
import { Hono } from 'hono';
import { expect, it, onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { connectUrl, dial } from '../../../../cli/host/dial.ts';
import { until } from '../../../support/wait.ts';

it('reconnects after a drop, and splits a large reply into frames under 1 MiB', async () => {
  const body = '\u0001😀'.repeat(300_000);
  const frames = [];
  let connections = 0;
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0, maxPayload: 1024 * 1024 });
  onTestFinished(() => server.close());
  server.on('connection', (socket) => {
    if (++connections === 1) return socket.terminate();
    socket.on('message', (data) => frames.push(JSON.parse(String(data))));
    socket.send('not a frame');
    socket.send(JSON.stringify({ id: '7', method: 'GET', path: '/big' }));
  });
  await once(server, 'listening');

  const stopping = new AbortController();
  const url = `http://127.0.0.1:${server.address().port}`;
  const options = { url, tokens: [['HOST_TOKEN', 't']], headers: {}, signal: stopping.signal, say() {} };
  const dialling = dial(
    new Hono().get('/big', (c) => c.text(body)),
    options,
  );
  await until(() => frames.at(-1)?.last, 'the last frame');
  stopping.abort();
  await dialling;
  expect(frames.length).toBeGreaterThan(1);
  expect(frames.map((frame) => frame.part).join('') === body).toBe(true);
});

it.each([
  ['https://t.example/', undefined, 'https://t.example/api/connect'],
  ['http://127.0.0.1:8787/login?token=secret', 'a.b', 'http://127.0.0.1:8787/api/relays/a.b/connect'],
  ['wss://t.example/tracker', undefined, 'wss://t.example/tracker/api/connect'],
])('dials %s', (given, relay, url) => {
  expect(connectUrl(given, relay)).toBe(url);
});
