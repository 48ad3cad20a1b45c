import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { errorMessage } from '../../src/domain/text.ts';
import { run } from '../host/system/run.ts';
import { configHome, upStateFolder } from '../local/folders.ts';
import { shellWord, shortPath } from '../local/printable.ts';
import { PACKAGE_ROOT } from '../package.ts';
import { variablesFor } from '../serve/secrets.ts';
import { isLocked, makeStateFolder } from '../serve/state-folder.ts';
import type { Flags } from './options.ts';
import { LAUNCHD_LABEL, launchdAgent, type Service, systemdUnit } from './service-files.ts';

const UNIT = 'progress-tracker.service';
/** What `up` reads beside the tracker's secrets, such as CODEX_HOME. A service starts with none of the shell's variables. */
const KEPT_VARIABLES = /^(?:\w+_(?:HOME|CONFIG_DIR)|TRACKER_CONFIG|HOST_TOKEN|CF_ACCESS_CLIENT_\w+|LANG)$/;

interface Manager {
  path: string;
  format(service: Service): string;
  /** Ends one that is running from an older file. There may be none. */
  stop: string[];
  start: string[][];
}

function managerOf(platform: string): Manager {
  if (platform === 'darwin') {
    const path = join(homedir(), 'Library', 'LaunchAgents', `${LAUNCHD_LABEL}.plist`);
    const domain = `gui/${process.getuid?.()}`;
    const stop = ['launchctl', 'bootout', `${domain}/${LAUNCHD_LABEL}`];
    return { path, format: launchdAgent, stop, start: [['launchctl', 'bootstrap', domain, path]] };
  }
  const systemctl = (...args: string[]): string[] => ['systemctl', '--user', ...args];
  return {
    path: join(configHome(), 'systemd', 'user', UNIT),
    format: systemdUnit,
    stop: systemctl('disable', '--now', UNIT),
    start: [systemctl('daemon-reload'), systemctl('enable', '--now', UNIT)],
  };
}

/** `up` with the same flags. */
export function serviceOf(flags: Flags, configText: string): Service {
  const { 'install-service': _install, ...kept } = flags;
  const args = Object.entries({ ...kept, config: kept.config && resolve(kept.config) }).flatMap(([name, value]) =>
    value === undefined ? [] : value === true ? `--${name}` : `--${name}=${value}`,
  );
  // The shell's PATH has the agent CLIs, tmux and git, and a service manager's does not.
  const folders = [...(process.env.PATH ?? '').split(delimiter), dirname(process.execPath)].filter(isAbsolute);
  const inherited = Object.entries(process.env).filter(([name, value]) => value && KEPT_VARIABLES.test(name));
  return {
    command: [process.execPath, join(PACKAGE_ROOT, 'bin', 'progress-tracker.js'), 'up', ...args],
    variables: {
      PATH: [...new Set(folders)].join(delimiter),
      HOME: homedir(),
      ...(Object.fromEntries(inherited) as Record<string, string>),
      ...variablesFor(configText, process.env),
    },
    logPath: join(upStateFolder(), 'service.log'),
  };
}

export async function installService(service: Service, platform: string = process.platform): Promise<string> {
  const { path, format, stop, start } = managerOf(platform);
  if (existsSync(path)) await tryToRun([stop]);
  const isBlocked = isLocked(upStateFolder());
  makeStateFolder(dirname(service.logPath));
  mkdirSync(dirname(path), { recursive: true });
  // It may hold tokens, and a mode is given only to a new file.
  rmSync(path, { force: true });
  writeFileSync(path, format(service), { mode: 0o600 });
  const fault = await tryToRun(start);
  const byHand = start.map((command) => command.map(shellWord).join(' ')).join(' && ');
  const outcome = fault
    ? `It is not started, because ${fault}\nTo start it: ${byHand}`
    : 'It is started, and will be at each login. "progress-tracker up" prints its link.';
  return `Wrote ${shortPath(path)}.\n${outcome}${isBlocked ? '\nAnother "up" is running. The service takes over when you stop that one.' : ''}`;
}

export async function removeService(platform: string = process.platform): Promise<string> {
  const { path, stop } = managerOf(platform);
  if (!existsSync(path)) return `No service is installed: there is no ${shortPath(path)}.`;
  const fault = await tryToRun([stop]);
  rmSync(path);
  return `Removed ${shortPath(path)}.${fault ? `\nIf it was running it still is, because ${fault}` : ''}`;
}

/** Gives the first failure. */
async function tryToRun(commands: string[][]): Promise<string | undefined> {
  try {
    for (const [program = '', ...args] of commands) await run(program, args);
    return undefined;
  } catch (error) {
    return errorMessage(error);
  }
}
