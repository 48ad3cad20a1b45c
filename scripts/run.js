// Every npm script starts here, so that each works on a fresh clone and on an old Node.
// Usage: node scripts/run.js <a tool in node_modules/.bin, or a script's path> [arguments]
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { environmentFor, findNode, handOver, isSupported } from '../bin/find-node.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const shell = process.platform === 'win32';
const [target, ...args] = process.argv.slice(2);

const node = findNode();
const env = {
  WRANGLER_SEND_METRICS: 'false',
  WRANGLER_HIDE_BANNER: 'true',
  CLOUDFLARE_CF_FETCH_ENABLED: 'false',
  ...environmentFor(node),
};

await import('./install.js');
await import('./link-node.js');

if (!target.includes('/')) {
  handOver(join(root, 'node_modules/.bin', target), args, { env, shell });
} else if (isSupported() || target.startsWith('bin/')) {
  // In this process, so that signals, even `kill -9`, reach the program itself. The executable finds its own Node.
  const script = join(root, target);
  process.argv.splice(1, 2, script);
  if (isSupported()) Object.assign(process.env, env);
  if (target.endsWith('.ts')) await import('../bin/typescript.js');
  await import(pathToFileURL(script).href);
} else {
  handOver(node, process.argv.slice(1), { env });
}
