import { homedir } from 'node:os';
import { join } from 'node:path';
import type { CommandHooks, HookInstall } from '../../src/clis/cli.ts';
import { cliWith } from '../../src/clis/index.ts';
import { cliHomesOf } from '../cli-homes.ts';
import { hookCommand, type Target, waitingCommand } from './script.ts';

interface HookGroup {
  hooks: Record<string, unknown>[];
}

/** The group to add under each event's name. */
export type HookSettings = Record<string, HookGroup>;

/** Past the script's own timeout, so that the script ends first and the CLI shows no error. */
const TIMEOUT_SECONDS = 3;
const WAIT_SECONDS = 24 * 60 * 60;

export function installOf(cli: string): HookInstall {
  const install = cliWith('hooks', cli)?.hooks.install;
  if (!install) throw new Error(`${cli} has no hooks`);
  return install;
}

export function hasPlugin(cli: string): boolean {
  return 'isPlugin' in installOf(cli);
}

function commandsOf(cli: string): CommandHooks {
  const install = installOf(cli);
  if ('isPlugin' in install) throw new Error(`${cli} has a plugin, and no settings`);
  return install;
}

export function hookSettings(cli: string, command: string): HookSettings {
  const { events, handler } = commandsOf(cli);
  return Object.fromEntries(events.map((event) => [event, { hooks: [handler(event, command, TIMEOUT_SECONDS)] }]));
}

/** With the hooks that wait, for a CLI whose hooks can. */
export function settingsFor(target: Target): HookSettings {
  const settings = hookSettings(target.cli, hookCommand(target));
  const held = cliWith('dialogs', target.cli)?.dialogs.held?.commands;
  if (!held) return settings;
  const waiting = (event: string, waitsFor: 'dialog' | 'reminder'): Record<string, unknown> =>
    commandsOf(target.cli).handler(event, waitingCommand(target, waitsFor, held.statusFile), WAIT_SECONDS);
  const stop = cliWith('hooks', target.cli)?.hooks.stop ?? '';
  settings[stop]?.hooks.push({ ...waiting(stop, 'reminder'), ...held.rewake });
  return { ...settings, [held.dialogEvent]: { hooks: [waiting(held.dialogEvent, 'dialog')] } };
}

/** Where the CLI has been told to keep the user's own settings. */
export function settingsFolder(cli: string): string {
  return installOf(cli).folder?.(homedir(), process.env) ?? cliHomesOf(homedir(), process.env)[cli] ?? '';
}

export function settingsPath(cli: string): string {
  return join(settingsFolder(cli), installOf(cli).file);
}
