import { homedir } from 'node:os';
import { join } from 'node:path';
import { SECOND } from '../../src/domain/duration.ts';
import { cliHomesOf } from '../cli-homes.ts';
import { hookFolder } from '../hooks/script.ts';
import type { Fleet } from '../host/fleet.ts';
import { type Host, startHost } from '../host/host.ts';
import { SECRET_VARIABLES } from '../host/secrets.ts';
import type { HostSettings } from '../host/settings.ts';
import { upStateFolder } from '../local/folders.ts';
import type { Found } from './screen.ts';

export function startOwnHost(settings: Pick<HostSettings, 'agents' | 'allowAnswers' | 'judge' | 'say'>): Host {
  const home = homedir();
  const host = startHost({
    folder: home,
    everyAgentOf: home,
    stateDir: join(upStateFolder(), 'host'),
    cliHomes: cliHomesOf(home, process.env),
    hookFolder: hookFolder(),
    readOnly: false,
    recoverStaleLocks: false,
    ...settings,
  });
  for (const name of SECRET_VARIABLES) host.fleet.secrets.add(process.env[name]?.trim());
  return host;
}

/** Those running as of the last list. */
export function foundBy(fleet: Fleet, isWanted: (name: string) => boolean = () => true): Found[] {
  return fleet
    .known()
    .filter(({ name, process }) => process === 'running' && isWanted(name))
    .map((agent) => ({ ...fleet.describe(agent), source: agent.source, can: fleet.abilitiesOf(agent) }))
    .sort((a, b) => a.name.localeCompare(b.name));
}

/** Calls `onChange` when agents come or go, until the result is called. */
export function followAgents(fleet: Fleet, onChange: (come: Found[], gone: string[]) => void): () => void {
  const runningNow = (): Set<string> =>
    new Set(
      fleet.known().flatMap(({ name, process }) => (process === 'running' || fleet.actions.has(name) ? name : [])),
    );
  let before = runningNow();
  const timer = setInterval(() => {
    const now = runningNow();
    const [come, gone] = [[...now].filter((name) => !before.has(name)), [...before].filter((name) => !now.has(name))];
    if (come.length + gone.length > 0)
      onChange(
        foundBy(fleet, (name) => come.includes(name)),
        gone,
      );
    before = now;
  }, SECOND);
  return () => clearInterval(timer);
}
