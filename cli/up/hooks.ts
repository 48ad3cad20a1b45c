import { readFileSync } from 'node:fs';
import { errorMessage } from '../../src/domain/text.ts';
import { HOOK_CLIS } from '../../src/reading/hooks.ts';
import { run as runHooks } from '../hooks/index.ts';
import { withoutHooks } from '../hooks/merge.ts';
import { isOurPlugin } from '../hooks/plugin.ts';
import { settingsFolder, settingsPath } from '../hooks/settings.ts';
import { isFolder } from '../host/system/files.ts';
import type { Flags } from './options.ts';

/** For each CLI that has been used here. A settings file that cannot be edited does not stop the watching. */
export async function installHooks(url: string, relay: string | undefined, flags: Flags): Promise<void> {
  const used = HOOK_CLIS.filter((cli) => isFolder(settingsFolder(cli)));
  if (used.length === 0) console.error(`No hooks were added: none of ${HOOK_CLIS.join(', ')} has been used here.`);
  const options = ['--install', '--url', url, ...(relay === undefined ? [] : ['--relay', relay])];
  if (flags['allow-answers']) options.push('--allow-answers');
  for (const cli of used) {
    await runHooks([cli, ...options]).catch((error) => console.error(errorMessage(error)));
    console.log();
  }
}

export function hookedClis(): string[] {
  return HOOK_CLIS.filter((cli) => {
    try {
      const text = readFileSync(settingsPath(cli), 'utf8');
      return isOurPlugin(text) || withoutHooks(text) !== text;
    } catch {
      return false;
    }
  });
}
