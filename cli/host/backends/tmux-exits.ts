import { join } from 'node:path';
import * as z from 'zod';
import { hash } from '../../../src/domain/text.ts';
import { agentCliOf } from '../agent-clis.ts';
import { privateFolder } from '../private-files.ts';
import { readJson } from '../system/files.ts';
import type { Agent, Sighting } from './backend.ts';
import { literal, type Pane, type Tmux, WATCHED_OPTION } from './tmux-client.ts';
import { quote } from './tmux-commands.ts';
import type { Place } from './tmux-panes.ts';

/** Each host on a server has a hook of its own. The one that closes the pane runs after them all. */
const LAST_HOOK = 99_999;

/** How a pane's process ended. Both fields are empty while it runs. */
interface Exit {
  status: string;
  signal: string;
}

const exitSchema = z.object({ status: z.string(), signal: z.string() });

/**
 * tmux closes a pane with its process and tells nobody the exit status, which alone tells a person's Ctrl-D from a
 * crash. So the pane is kept for the moment that it takes a hook to write the status down.
 */
export class Exits {
  readonly #tmux: Tmux;
  readonly #stateDir: string;

  constructor(tmux: Tmux, stateDir: string) {
    this.#tmux = tmux;
    this.#stateDir = stateDir;
  }

  /** Gives the file that will hold its exit. A pane that its owner has told to stay is left as it is. */
  async watch(pane: Pane): Promise<string | undefined> {
    if (pane.remainsOnExit !== 'off' && pane.watched !== '1') return undefined;
    const path = join(privateFolder(this.#stateDir, 'exits'), `${pane.server}-${pane.pid}.json`);
    const json = '{"status":"#{pane_dead_status}","signal":"#{pane_dead_signal}"}';
    const write = `(echo '${json}' > ${literal(quote(path))}) 2>/dev/null; true`;
    const target = ['-p', '-t', pane.id];
    const close = `if-shell -F -t ${pane.id} '#{pane_dead}' 'kill-pane -t ${pane.id}'`;
    await this.#tmux.run([
      // Written once now, with no status, to show that the server can write there.
      ['run-shell', '-t', pane.id, write],
      ['set-hook', ...target, `pane-died[${Math.abs(hash(this.#stateDir)) % LAST_HOOK}]`, `run-shell ${quote(write)}`],
      ['set-hook', ...target, `pane-died[${LAST_HOOK}]`, close],
      ['set-option', ...target, WATCHED_OPTION, '1'],
      ['set-option', ...target, 'remain-on-exit', 'on'],
    ]);
    return path;
  }

  /** From now on the pane stays when its process ends, and shows the status itself. */
  async keepOpen(pane: Pane): Promise<void> {
    const target = ['-p', '-t', pane.id];
    await this.#tmux.run([
      ...(pane.watched === '1' ? [['set-hook', '-u', ...target, 'pane-died']] : []),
      ['set-option', '-u', ...target, WATCHED_OPTION],
      ['set-option', ...target, 'remain-on-exit', 'on'],
    ]);
  }
}

/** A wrapper's exit status may not be its CLI's. 130 is how a program reports Ctrl-C. */
export function endingOf({ status, signal }: Exit, agent: Agent | undefined): Sighting['ending'] {
  if (!status && !signal) return undefined;
  if (status !== '0' && status !== '130' && signal !== '2') return 'failed';
  return agentCliOf(agent?.recipe?.cli ?? '') ? 'clean' : undefined;
}

/** A crash leaves a shell standing, and a watched pane an exit status. With neither, a person closed the pane. */
export function sightingWithoutPane(agent: Agent, place: Place, server: string | undefined): Sighting {
  const { name } = agent;
  const exit = readExit(place.exit?.path);
  if (exit?.status || exit?.signal) return { name, process: 'exited', ending: endingOf(exit, agent) };
  const isSameServer = place.pane.startsWith(`${server}%`);
  if (!isSameServer) return { name, process: 'exited', ending: 'failed' };
  return { name, process: place.isShell || (exit && agent.process === 'running') ? 'released' : 'exited' };
}

function readExit(path: string | undefined): Exit | undefined {
  return path === undefined ? undefined : readJson(path, exitSchema);
}
