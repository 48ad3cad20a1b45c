// Every npm script starts here, so that each works on a fresh clone and on an old Node.
// Usage: node scripts/run.js <a tool in node_modules/.bin, or a script's path> [arguments]
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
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

function manifest(folder) {
  const path = join(root, folder, 'package.json');
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {};
}

/** Versions are pinned, so any difference means that the install is missing or out of date. */
function isInstalled() {
  const { dependencies, devDependencies, optionalDependencies } = manifest('.');
  // An install made on Node 20 lacks this machine's broker, which asks for a newer Node.
  const isForHere = ([name]) => name.endsWith(`-${process.platform}-${process.arch}`);
  const wanted = Object.entries({ ...dependencies, ...devDependencies });
  wanted.push(...Object.entries(optionalDependencies).filter(isForHere));
  return (
    existsSync(join(root, 'node_modules/.package-lock.json')) &&
    wanted.every(([name, version]) => manifest(`node_modules/${name}`).version === version)
  );
}

if (!isInstalled()) {
  console.error('Installing dependencies.');
  const flags = ['--no-save', '--include=dev', '--include=optional', '--no-audit', '--no-fund'];
  const { status } = spawnSync('npm', ['install', ...flags], { cwd: root, env, shell, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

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
