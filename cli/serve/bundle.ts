import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { PACKAGE_ROOT } from '../package.ts';

const CACHE = join(PACKAGE_ROOT, 'node_modules/.cache/progress-tracker/worker.js');

/** Dependencies that were written for Node `require` its modules, which an ES module cannot do unaided. */
const REQUIRE_SHIM =
  "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire('/');";

async function sourceDigest(): Promise<string> {
  const files = [join(PACKAGE_ROOT, 'package.json'), import.meta.filename];
  for (const folder of ['src', 'durable-objects']) {
    const entries = await readdir(join(PACKAGE_ROOT, folder), { recursive: true, withFileTypes: true });
    files.push(...entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name)));
  }
  const hash = createHash('sha256');
  for (const file of files.sort()) hash.update(file).update(await readFile(file));
  return hash.digest('hex');
}

async function compile(): Promise<string> {
  const { outputFiles } = await build({
    absWorkingDir: PACKAGE_ROOT,
    entryPoints: ['src/index.ts'],
    bundle: true,
    write: false,
    format: 'esm',
    target: 'es2024',
    conditions: ['workerd', 'worker', 'browser'],
    external: ['cloudflare:*', 'node:*'],
    banner: { js: REQUIRE_SHIM },
    // esbuild reads no tsconfig.json under node_modules, where an installed copy lives.
    jsx: 'automatic',
    jsxImportSource: 'hono/jsx',
    logLevel: 'silent',
  });
  return outputFiles.map((file) => file.text).join('');
}

async function store(script: string): Promise<void> {
  const draft = `${CACHE}.${randomUUID()}`;
  await mkdir(dirname(CACHE), { recursive: true });
  await writeFile(draft, script);
  await rename(draft, CACHE);
}

/** The Worker as one module. It is built again only when a source file has changed. */
export async function bundleWorker(): Promise<string> {
  const stamp = `// ${await sourceDigest()}\n`;
  const cached = await readFile(CACHE, 'utf8').catch(() => '');
  if (cached.startsWith(stamp)) return cached;
  const script = stamp + (await compile());
  // A read-only install just builds at each start.
  await store(script).catch(() => {});
  return script;
}
