// Has `serve` run worker.js from its working folder in place of its own bundle.
import { readFileSync } from 'node:fs';
import { registerHooks } from 'node:module';

registerHooks({
  load(url, context, nextLoad) {
    if (!url.endsWith('/cli/serve/bundle.ts')) return nextLoad(url, context);
    const source = `export const bundleWorker = async () => ${JSON.stringify(readFileSync('worker.js', 'utf8'))};`;
    return { format: 'module', source, shortCircuit: true };
  },
});
