import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

/** The checkout, or the folder that the package is installed in. */
export const PACKAGE_ROOT = join(import.meta.dirname, '..');

/** Put these before a script of ours given to `process.execPath`: Node itself runs no TypeScript under node_modules. */
export const NODE_FLAGS = ['--import', pathToFileURL(join(PACKAGE_ROOT, 'bin/typescript.js')).href];

export function packageManifest(): { version: string; optionalDependencies: Record<string, string> } {
  return JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8'));
}
