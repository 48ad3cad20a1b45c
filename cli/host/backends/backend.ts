import type { SpawnRecipe } from '../../../src/config/schema.ts';
import type { Observation } from '../../../src/domain/observation.ts';
import type { Key, Launch } from '../../../src/relays/client.ts';
import type { ProcessTable } from '../system/processes.ts';

/** What a list tells of one agent. An absent field leaves what was known before. */
export interface Sighting extends Pick<Observation, 'name' | 'process' | 'runId' | 'sessionId' | 'cli'> {
  /** The top of its process tree. */
  pid?: number;
  cwd?: string;
  /** Where a person finds it, such as "tmux work:1.0" or "pts/4". */
  terminal?: string;
  startedAt?: number;
  recipe?: SpawnRecipe;
  /** How text reaches it. `none` too where what is typed could end up in a shell. */
  input?: 'terminal' | 'messages' | 'none';
  /** Its CLI does one task and ends. */
  isHeadless?: boolean;
  /** What an exit status says of one that has exited. `failed` also where its terminal was lost. */
  ending?: 'clean' | 'failed';
}

/** What the host remembers of an agent, through the agent's exit and its own restart. */
export interface Agent extends Sighting {
  /** `heartbeat`: known only by its lock file. */
  source: Backend['kind'] | 'heartbeat';
  startedAt: number;
  /** The journal's head when this run began. Log lines up to there belong to earlier runs. */
  runSeq: number;
  /** Another process held the name before. */
  isSuccessor?: boolean;
  endedAt?: number;
  /** Its session runs in Codex's shared daemon. `unknown`: which session that is cannot be told. */
  inDaemon?: 'known' | 'unknown';
  /** Nothing has been said in its session, so there is none to resume. */
  isBlank?: boolean;
  /** The PATH that it was started with. */
  path?: string;
  /** Its CLI's own folder, by its own environment, which need not be the host's. */
  cliHome?: string;
  /** What the host last did to it, until a new run is seen. `launch` is kept while a start is under way. */
  intent?: { to: 'start' | 'stop'; at: number; launch?: Launch };
}

export type View = Pick<Observation, 'screen' | 'personAttached' | 'atShell' | 'contextPercentLeft' | 'continuityNote'>;

/** Where agents run. Failures are thrown, with a message fit for an alert. */
export interface Backend {
  readonly kind: 'agent-relay' | 'tmux' | 'terminal';
  /** Whether a new agent could be started here. */
  readonly present: boolean;
  /** `known` are this back end's agents so far. One that is left out of the answer has ended. */
  list(known: Agent[], processes: ProcessTable): Promise<Sighting[]>;
  /** A fresh read. Undefined when its terminal is gone. */
  view(agent: Agent): Promise<View | undefined>;
  /** Brings its log in the journal up to date. When its run is `ending`, the lines on screen are final too. */
  readLog(agent: Agent, ending: boolean): Promise<void>;
  /** The relay's own delivery for an agent with no terminal, else the keyboard. */
  write(agent: Agent, text: string): Promise<void>;
  /** A number is that digit, as a key: pasted, it would pick nothing from a menu. */
  press(agent: Agent, key: Key | number): Promise<void>;
  /** Asked before a stop: what would keep it from being started again here, if anything. */
  whyNotStart?(agent: Agent): Promise<string | undefined>;
  stop(agent: Agent): Promise<void>;
  /** Says whether the launch's message went with it. */
  start(name: string, recipe: SpawnRecipe, launch: Launch, path?: string): Promise<boolean>;
}
