import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from '../../cli/serve/port.ts';
import { until } from './wait.ts';

const PROGRAM = process.env.NTFY || 'ntfy';
const TOKEN = `tk_${'a'.repeat(29)}`;

/** In CI a missing server is a failure. */
export const hasNtfy = Boolean(process.env.CI) || spawnSync(PROGRAM, ['serve', '--help']).status === 0;

/** The real server. Everyone may write to `replies` and use `public`; all else needs the token. */
export async function startNtfy() {
  const dir = await mkdtemp(join(tmpdir(), 'ntfy-'));
  const url = `http://127.0.0.1:${await freePort(0)}`;
  const hashed = spawnSync(PROGRAM, ['user', 'hash'], { input: 'password\npassword\n', encoding: 'utf8' });
  const config = {
    'listen-http': new URL(url).host,
    'cache-file': join(dir, 'cache.db'),
    'auth-file': join(dir, 'auth.db'),
    'auth-default-access': 'deny-all',
    'auth-users': [`tracker:${/\$2\S+/.exec(hashed.stdout)?.[0]}:user`],
    'auth-tokens': [`tracker:${TOKEN}`],
    'auth-access': ['tracker:*:read-write', '*:replies:write-only', '*:public:read-write'],
    'visitor-request-limit-exempt-hosts': '127.0.0.1',
  };
  await writeFile(join(dir, 'server.yml'), JSON.stringify(config));
  const server = spawn(PROGRAM, ['serve', '--config', join(dir, 'server.yml')], { stdio: 'ignore' });
  const ended = once(server, 'close');
  await Promise.race([until(async () => (await fetch(`${url}/v1/health`)).ok, 'ntfy to listen'), ended]);
  return {
    settings: { ntfyUrl: url, ntfyToken: TOKEN, ntfyTopic: 'alerts', ntfyReplyTopic: 'replies' },
    /** All that a subscriber has been sent. */
    async read(topic = 'alerts') {
      const response = await fetch(`${url}/${topic}/json?poll=1`, { headers: { Authorization: `Bearer ${TOKEN}` } });
      return (await response.text()).split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
    },
    /** What the app does with an `http` action. */
    press: ({ url, method = 'POST', headers, body }) => fetch(url, { method, headers, body }),
    async close() {
      server.kill();
      await ended;
      await rm(dir, { recursive: true, force: true });
    },
  };
}
