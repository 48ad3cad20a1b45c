// Installs a clone's dependencies if they are missing or out of date.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { environmentFor, findNode } from '../bin/find-node.js';

const root = fileURLToPath(new URL('..', import.meta.url));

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
  const options = { cwd: root, env: environmentFor(findNode()), shell: process.platform === 'win32' };
  const { status } = spawnSync('npm', ['install', ...flags], { ...options, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}
