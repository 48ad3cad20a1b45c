import { homedir } from 'node:os';
import { join } from 'node:path';
import type { HookInstall } from '../../src/clis/cli.ts';
import { cliWith } from '../../src/clis/index.ts';
import { cliHomesOf } from '../cli-homes.ts';

interface HookGroup {
  hooks: Record<string, unknown>[];
}

/** The group to add under each event's name. */
export type HookSettings = Record<string, HookGroup>;

/** Past the script's own timeout, so that the script ends first and the CLI shows no error. */
const TIMEOUT_SECONDS = 3;

export function installOf(cli: string): HookInstall {
  const install = cliWith('hooks', cli)?.hooks.install;
  if (!install) throw new Error(`${cli} has no hooks`);
  return install;
}

export function hookSettings(cli: string, command: string): HookSettings {
  const { events, handler } = installOf(cli);
  return Object.fromEntries(events.map((event) => [event, { hooks: [handler(event, command, TIMEOUT_SECONDS)] }]));
}

/** The user's own settings file, wherever the CLI has been told to keep it. */
export function settingsPath(cli: string): string {
  return join(cliHomesOf(homedir(), process.env)[cli] ?? '', installOf(cli).file);
}
