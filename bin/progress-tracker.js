#!/usr/bin/env node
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

  await import('./typescript.js');
  await import('../cli/main.ts');
} else {
  const node = findNode();
  const args = [fileURLToPath(import.meta.url), ...process.argv.slice(2)];
  handOver(node, args, { env: environmentFor(node), stdio: ['inherit', 'inherit', 'inherit', 'ipc'] });
}
