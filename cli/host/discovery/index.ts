import { agentCliIn } from '../agent-clis.ts';
import type { Backend } from '../backends/backend.ts';
import { BrokerBackend } from '../backends/broker.ts';
import { TmuxBackend } from '../backends/tmux.ts';
import type { Pane } from '../backends/tmux-client.ts';
import { folderIn } from '../backends/tmux-panes.ts';
import type { Journal } from '../journal.ts';
import type { Roster } from '../roster.ts';
import type { Secrets } from '../secrets.ts';
import type { HostSettings } from '../settings.ts';
import { environmentOf } from '../system/owners.ts';
import type { ProcessTable } from '../system/processes.ts';
import { Census } from './census.ts';
import { formerNames } from './former-names.ts';
import { isSameCheckout, Names, nameOfFolder } from './names.ts';
import { type Seat, type ServerKind, Servers } from './servers.ts';
import { TerminalBackend } from './terminals.ts';

interface Search {
  settings: HostSettings;
  journal: Journal;
  secrets: Secrets;
  roster: () => Roster;
  census: Census;
  names: Names;
  former: Map<string, string>;
}

/**
 * Back ends for every agent that runs as this user with this home. The search starts from the processes, so a tmux
 * server or a broker with none of them is never spoken to. The last back end takes those that the others have not.
 */
export function discover(home: string, host: Omit<Search, 'census' | 'names' | 'former'>): Backend[] {
  const search = { ...host, census: new Census(home), names: new Names(host.roster), former: formerNames(home) };
  const servers = [brokers(search), tmuxServers(search)];
  return [
    ...servers.map((kind) => new Servers(kind, host.journal, (text) => host.settings.say(text))),
    new TerminalBackend(search.census, search.names, host.roster),
  ];
}

function brokers({ settings, journal, secrets, roster, census, names }: Search): ServerKind {
  const folderOf = (server: string): string =>
    census.brokers.find(({ stateDir }) => stateDir === server)?.folder ?? settings.folder;
  /** Its own name, unless another broker's agent has that. */
  const nameOf = (server: string, ownName: string): string => {
    const seat = journal.recallAll<Seat>('seat').find((each) => each.server === server && each.ownName === ownName);
    if (seat) return seat.name;
    const wanted = roster().get(ownName) ? `${nameOfFolder(folderOf(server))}-${ownName}` : ownName;
    const name = names.give(wanted, { source: 'agent-relay' });
    journal.keep('seat', { name, server, ownName } satisfies Seat, name);
    return name;
  };
  return {
    kind: 'agent-relay',
    nameOf,
    // Agents do not outlive their broker, so one that has gone is not asked after.
    async find(processes: ProcessTable): Promise<string[]> {
      names.nextRound();
      await census.take(processes);
      return census.brokers.map(({ stateDir }) => stateDir);
    },
    open(server: string): Backend {
      const among = { id: server, hostName: (ownName: string): string => nameOf(server, ownName) };
      const setup = { folder: folderOf(server), stateDirs: [server], required: false, among };
      return new BrokerBackend(setup, journal, secrets);
    },
  };
}

function tmuxServers({ settings, journal, roster, census, names, former }: Search): ServerKind {
  async function choose(pane: Pane, processes: ProcessTable, placed: string | undefined): Promise<string | undefined> {
    const found = agentCliIn(processes.tree(processes.foreground(Number(pane.pid))?.pid))?.process;
    // Under an editor or a broker in the pane, an agent has a terminal of its own, and keys would go to the wrong program.
    const inPane = found && `/dev/${found.terminal}` === pane.tty ? found : undefined;
    const isCounted = census.agents.some(({ process }) => process.pid === inPane?.pid);
    const cwd = folderIn(pane, inPane);
    const before = placed === undefined ? undefined : roster().get(placed);
    if (before) {
      const isSameRun = processes.tree(before.pid).some(({ pid }) => pid === found?.pid);
      if (!found || isSameRun) return names.hold(before.name);
      if (!inPane || !census.isAtHome(await environmentOf(inPane.pid))) return undefined;
      if (before.intent?.to === 'start' || isSameCheckout(before.cwd, cwd)) return names.hold(before.name);
    }
    if (!isCounted) return undefined;
    const given = pane.givenName || (before ? undefined : former.get(`${pane.server}${pane.id}`));
    return names.give(given ?? nameOfFolder(cwd), { source: 'tmux', cwd });
  }
  return {
    kind: 'tmux',
    async find(processes: ProcessTable, inUse: string[]): Promise<string[]> {
      await census.take(processes);
      return [...inUse, ...census.agents.flatMap(({ tmuxSocket }) => tmuxSocket ?? [])];
    },
    open: (socket) => new TmuxBackend({ folder: settings.folder, socket, patterns: [], choose }, journal, settings),
  };
}
