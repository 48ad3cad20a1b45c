// On an old Node, puts a newer one in node_modules/.bin, so that `npx wrangler` and `npx vitest` work too.
import { rmSync, symlinkSync } from 'node:fs';
import { findNode, isSupported } from '../bin/find-node.js';

if (!isSupported() && process.platform !== 'win32') {
  const link = new URL('../node_modules/.bin/node', import.meta.url);
  const node = findNode();
  rmSync(link, { force: true });
  symlinkSync(node, link);
}
