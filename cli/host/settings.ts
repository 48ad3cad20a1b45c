import { createHash } from 'node:crypto';
import { basename, join, resolve } from 'node:path';
import * as z from 'zod';
import type { CliWith } from '../../src/clis/index.ts';
import { readDocument } from '../../src/config/document.ts';
import { ConfigError, describeIssues } from '../../src/config/parse.ts';
import { fillReferences } from '../../src/config/references.ts';
import { type RelayConfig, relaySchema } from '../../src/config/schema.ts';
import type { CliHomes } from '../cli-homes.ts';
import { stateRoot } from '../local/folders.ts';
import type { BrokerSetup } from './backends/broker.ts';
import { hasLiveBroker, STATE_FOLDERS } from './backends/broker-files.ts';
import type { TmuxSetup } from './backends/tmux-panes.ts';

export interface HostSettings {
  /** The project. */
  folder: string;
  /** The host's own, outside the project. */
  stateDir: string;
  cliHomes: CliHomes;
  broker?: BrokerSetup;
  tmux?: TmuxSetup;
  /** In place of those two: every agent that runs as this user with this home. */
  everyAgentOf?: string;
  /** The `agents` of this host's relay in the configuration. */
  agents: RelayConfig['agents'];
  readOnly: boolean;
  /** A person may answer its agents' dialogs through the tracker. */
  allowAnswers?: boolean;
  /** Where the hook script is. The host takes hooks on a socket there. */
  hookFolder?: string;
  /** Answers the tracker's questions for the model. */
  judge?: CliWith<'judge'>;
  recoverStaleLocks: boolean;
  /** Tells the person who runs the host. */
  say(text: string): void;
}

export interface BackendFlags {
  brokerState?: string;
  tmuxPatterns: string[];
  tmuxSocket?: string;
}

/** What the flags name. With none: the project's broker, or else its tmux panes and a broker that starts later. */
export function chooseBackends(folder: string, flags: BackendFlags): Pick<HostSettings, 'broker' | 'tmux'> {
  const tmux = { folder, socket: flags.tmuxSocket, patterns: flags.tmuxPatterns };
  const wantsTmux = flags.tmuxPatterns.length > 0 || flags.tmuxSocket !== undefined;
  if (flags.brokerState !== undefined) {
    const broker = { folder, stateDirs: [resolve(folder, flags.brokerState)], required: true };
    return wantsTmux ? { broker, tmux } : { broker };
  }
  if (wantsTmux) return { tmux };
  const stateDirs = STATE_FOLDERS.map((name) => join(folder, name));
  const broker = { folder, stateDirs, required: false };
  return stateDirs.some(hasLiveBroker) ? { broker } : { broker, tmux };
}

/** One folder for each project and choice of agents, so that several hosts can run side by side. */
export function defaultStateDir(folder: string, flags: BackendFlags, home: string, env: NodeJS.ProcessEnv): string {
  const digest = createHash('sha256')
    .update(JSON.stringify([folder, flags]))
    .digest('hex')
    .slice(0, 12);
  return join(stateRoot(home, env), `host-${basename(folder).slice(0, 40)}-${digest}`);
}

const agentsSchema = z.object({
  relayServers: z.array(z.object({ id: z.string(), agents: relaySchema.shape.agents })).default([]),
});

/** Reads only the agents, so that the host needs none of the tracker's secrets. */
export function configuredAgents(
  text: string,
  relayId: string | undefined,
  env: NodeJS.ProcessEnv,
): HostSettings['agents'] | 'ambiguous' {
  const { value, references } = fillReferences(readDocument(text).value, env, () => 'unset');
  const { data, error } = agentsSchema.safeParse(value);
  if (error) throw new ConfigError(describeIssues(error, agentsSchema));
  const [relay, ...others] = data.relayServers.filter(({ id, agents }) =>
    relayId === undefined ? Object.values(agents).some((agent) => agent.spawn) : id === relayId,
  );
  if (!relay || others.length > 0) return relay ? 'ambiguous' : {};
  const index = data.relayServers.indexOf(relay);
  const unset = references.find(({ path, isSet }) => !isSet && path[1] === index && path[2] === 'agents');
  if (unset) throw new ConfigError(`${unset.path.join('.')}: ${unset.name} is not set in the host's environment`);
  return relay.agents;
}
