import { cloudflareTest, readD1Migrations } from '@cloudflare/vitest-plugin';
import { defineConfig } from 'vitest/config';

const MINUTE = 60_000;

/** Timeouts only catch a hang, so they leave room for a slow machine. */
function project(name: string, groupOrder: number, timeout: number) {
  const include = [`test/${name}/**/*.test.{ts,tsx}`];
  // Node 22 would announce its SQLite support in each test file.
  const execArgv = ['--disable-warning=ExperimentalWarning'];
  return {
    name,
    include,
    execArgv,
    // Otherwise every style sheet is empty.
    css: true,
    testTimeout: timeout,
    hookTimeout: timeout,
    maxWorkers: 2,
    sequence: { groupOrder },
  };
}

const workers = cloudflareTest(async () => ({
  wrangler: { configPath: './wrangler.toml' },
  miniflare: { bindings: { TEST_MIGRATIONS: await readD1Migrations('migrations'), TRACKER_TOKEN: 'test-token' } },
}));

/** esbuild, in wrangler and in `serve`, reads `with { type: 'text' }`. Vite calls that `?raw`. */
const textImports = {
  name: 'text-imports',
  enforce: 'pre' as const,
  transform: (code: string, id: string) =>
    id.endsWith('/assets/index.ts') ? code.replaceAll("' with { type: 'text' }", "?raw'") : undefined,
};

// `npm test` runs the first three, one after another. The others have scripts of their own.
export default defineConfig({
  test: {
    projects: [
      { plugins: [textImports], test: project('unit', 0, 3 * MINUTE) },
      {
        plugins: [textImports, workers],
        test: { ...project('workers', 1, 3 * MINUTE), setupFiles: ['test/workers/setup.ts'] },
      },
      { test: project('e2e', 2, 3 * MINUTE) },
      { test: { ...project('real', 3, 10 * MINUTE), maxWorkers: 1 } },
      { test: { ...project('faults', 4, 30 * MINUTE), maxWorkers: 1 } },
      { test: project('install', 5, 10 * MINUTE) },
    ],
  },
});
