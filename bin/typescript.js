// Node strips types by itself, except under node_modules and in builds without that feature. This covers both.
import { readFileSync } from 'node:fs';
import { registerHooks } from 'node:module';

const root = new URL('..', import.meta.url).href;

if (root.includes('/node_modules/') || !process.features.typescript) {
  const { transformSync } = await import('esbuild');
  registerHooks({
    load(url, context, nextLoad) {
      if (!url.startsWith(root) || !url.endsWith('.ts')) return nextLoad(url, context);
      const { code } = transformSync(readFileSync(new URL(url), 'utf8'), { loader: 'ts', sourcefile: url });
      return { format: 'module', source: code, shortCircuit: true };
    },
  });
}
