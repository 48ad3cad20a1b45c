import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';

const CACHE = join(import.meta.dirname, '../../node_modules/.cache/test-programs');

/** Installs a program that only tests need, once, and returns the folder that holds its node_modules. */
export async function installOnDemand(name: string, version: string) {
  const folder = join(CACHE, `${name.replace('@', '').replace('/', '-')}-${version}`);
  if (existsSync(folder)) return folder;
  const scratch = `${folder}.partial-${randomUUID()}`;
  await mkdir(scratch, { recursive: true });
  try {
    const manifest = { private: true, dependencies: { [name]: version }, allowScripts: { [name]: true } };
    await writeFile(join(scratch, 'package.json'), JSON.stringify(manifest));
    await promisify(execFile)('npm', ['install', '--prefix', scratch, '--no-audit', '--no-fund'], { cwd: scratch });
    // Another test file may have finished the same install first.
    await rename(scratch, folder).catch((error) => {
      if (!existsSync(folder)) throw error;
    });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  return folder;
}
