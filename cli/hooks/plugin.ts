import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PACKAGE_ROOT } from '../package.ts';
import { UsageError } from '../usage.ts';
import { type Edit, replaceFile } from './files.ts';
import { hookArguments, type Target } from './script.ts';

const MARK = '// Written by `progress-tracker hooks`, which replaces or removes the whole file.\n';

/** One file that needs nothing of this package: where to post, how to, and the CLI's own side. */
export function pluginFor(target: Target): string {
  const hook = { args: hookArguments(target), allowAnswers: target.allowAnswers === true };
  const sources = ['cli/hooks/plugin-line.js', `src/clis/${target.cli}/plugin.js`];
  const code = sources.map((path) => readFileSync(join(PACKAGE_ROOT, path), 'utf8'));
  return [`${MARK}const HOOK = ${JSON.stringify(hook)};\n`, ...code].join('\n');
}

export function isOurPlugin(text: string): boolean {
  return text.startsWith(MARK);
}

/** Writes the plugin, or with no text removes it. */
export function setPlugin(path: string, text: string): Edit {
  const before = existsSync(path) ? readFileSync(path, 'utf8') : '';
  if (before && !isOurPlugin(before)) throw new UsageError(`${path} was left as it is, because it is another plugin.`);
  if (text === before) return { text, changed: false };
  mkdirSync(dirname(path), { recursive: true });
  if (text) replaceFile(path, text, 0o600);
  else rmSync(path);
  return { text, changed: true };
}
