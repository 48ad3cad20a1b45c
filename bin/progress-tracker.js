#!/usr/bin/env node
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { environmentFor, findNode, handOver, isSupported } from './find-node.js';

if (isSupported()) {
  // Started by the branch below: the channel closes if that process is killed outright, and this one then stops too.
  process.on('disconnect', () => process.kill(process.pid, 'SIGTERM'));
  process.channel?.unref();

  // Node 22 calls its SQLite and TypeScript support experimental, which is no news for a user.
  const [printWarning] = process.listeners('warning');
  process.removeAllListeners('warning').on('warning', (warning) => {
    if (warning.name !== 'ExperimentalWarning') printWarning?.(warning);
  });

  // `npm install -g .` links to a clone, and installs nothing in it. A packed copy has no scripts folder.
  const has = (path) => existsSync(new URL(`../${path}`, import.meta.url));
  if (has('scripts') && !has('node_modules')) await import('../scripts/install.js');

  await import('./typescript.js');
  await import('../cli/main.ts');
} else {
  const node = findNode();
  const args = [fileURLToPath(import.meta.url), ...process.argv.slice(2)];
  handOver(node, args, { env: environmentFor(node), stdio: ['inherit', 'inherit', 'inherit', 'ipc'] });
}
