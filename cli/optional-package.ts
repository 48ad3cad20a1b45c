import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { packageManifest } from './package.ts';

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'progress-tracker');

/**
 * On Node 20, npm silently leaves out an optional dependency that asks for a newer Node, as the broker does. This
 * installs the pinned version in the user's cache, once, and gives a path to resolve it from.
 */
export function fetchOptionalPackage(name: string): string | undefined {
  const version = packageManifest().optionalDependencies[name];
  if (!version) return undefined;
  const folder = join(CACHE, `${basename(name)}-${version}`);
  // npm writes this file last, so an interrupted install is tried again.
  if (!existsSync(join(folder, 'node_modules/.package-lock.json'))) {
    console.error(`Installing ${name}@${version} from npm in ${CACHE}, once.`);
    mkdirSync(folder, { recursive: true });
    const flags = ['--prefix=.', '--global=false', '--ignore-scripts', '--no-audit', '--no-fund'];
    spawnSync('npm', ['install', ...flags, `${name}@${version}`], { cwd: folder, stdio: ['ignore', 2, 2] });
  }
  return join(folder, 'package.json');
}
