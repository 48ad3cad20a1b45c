import type * as z from 'zod';
import type { Judgement } from '../domain/judgement.ts';
import type { AgentEvent } from '../domain/observation.ts';
import type { EventOf } from '../reading/events/build.ts';
import type { Fields } from '../reading/events/json.ts';
import type { StreamFormat } from '../reading/events/run.ts';
import type { ToolCall, Tools } from '../reading/events/tools.ts';
import type { CliProfile } from '../reading/terminal/profile.ts';
import type { UsageFormat } from '../reading/usage/format.ts';
import type { DialogProfile } from './dialogs.ts';

/** All that is known of one agent CLI. It may have any of the optional parts. */
export interface AgentCli {
  /** Also the name of its program. */
  name: string;
  /** For a command line that shows only the path of a script. */
  npmPackage?: string;
  /** Subcommands that run no agent of their own, such as a server or a sign-in. */
  services?: string[];
  /** Its own folder, such as `~/.claude`. */
  home?(userHome: string, env: Record<string, string | undefined>): string;
  tools: Tools;
  screen?: CliProfile;
  stream?: StreamFormat;
  /** The events of a session saved as one JSON document, if it is this CLI's. */
  readDocument?(document: Fields): AgentEvent[] | undefined;
  hooks?: HookProfile;
  dialogs?: DialogProfile;
  transcript?: TranscriptFormat;
  usage?: UsageFormat;
  launch?: Launcher;
  judge?: Judge;
}

/** How to have the CLI answer one question, given on its standard input, with no tools and under the user's sign-in. */
export interface Judge {
  args(system: string, answerSchema: object): string[];
  env: Record<string, string>;
  /** Throws, with the CLI's own words, if what it printed is no answer. */
  read(printed: string): Judgement;
}

/** `call` is the tool call that the payload names, if it names one. */
export type HookReader = (payload: Fields, call: ToolCall) => AgentEvent[];

/** What a CLI's hooks mean, and which of their replies reach its model. */
export interface HookProfile {
  /** Puts a payload's fields under their usual names. */
  normalise?(payload: Fields): Fields;
  readers: Record<string, HookReader>;
  /** Events whose reply can add context. */
  contextOn: string[];
  /** It reads `additionalContext` only at the top of a reply. */
  contextAtTop?: boolean;
  /** The event at a turn's end, whose reply can make the turn go on. */
  stop: string;
  /** Whether only this CLI would send this payload. It tells whose a recorded stream is. */
  recognises?(payload: Fields): boolean;
  install: HookInstall;
}

export type HookInstall = {
  /** The settings file or the plugin, in the CLI's own folder. */
  file: string;
  /** Where its settings are kept apart from that folder. */
  folder?: AgentCli['home'];
  /** What the user must do before the hooks run. */
  afterwards: string;
} & (CommandHooks | { /** The file is made from `plugin.js`, beside this CLI's other sources. */ isPlugin: true });

export interface CommandHooks {
  /** As few as will do: each one is a request. */
  events: string[];
  handler(event: string, command: string, timeoutSeconds: number): Record<string, unknown>;
}

export interface LineReader {
  read(line: Fields): AgentEvent[];
}

/** A format with one JSON object on each line. */
export interface LineFormat {
  /** Whether only this format would have this line. */
  recognises(line: Fields): boolean;
  /** A reader for one file, which joins calls with their results. */
  reader(): LineReader;
}

export interface TranscriptFormat extends LineFormat {
  find(search: SessionSearch): Session | undefined;
  store?: Store;
}

/** For transcripts that are numbered rows in a SQLite file. Their paths are `FILE#KEY`. */
export interface Store {
  /** Selects `seq` and `line`, in order, given a key, the first number and how many. */
  lines: string;
  /** Selects the last `seq`, given a key. */
  last: string;
}

export interface Session {
  id: string;
  /** The transcripts: the session's own, then its subagents'. */
  paths: string[];
  /** Subagents' transcripts that are read for their tokens alone. */
  alsoCounted?: string[];
  /** What the CLI says of itself now, if it keeps a status file. */
  status?: EventOf<'status'>['state'];
}

/** A running agent whose session is wanted, and the host's means of looking. */
export interface SessionSearch {
  home: string;
  cwd?: string;
  sessionId?: string;
  pids: number[];
  /** The files that its processes hold open, the last written first. */
  openFiles(): string[];
  /** Those begun since it started, the last written first. None if another agent runs this CLI in its folder. */
  begunByIt(paths: string[]): string[];
  /** The same, with those that it may have carried on. */
  writtenByIt(paths: string[]): string[];
  /** Since when no other agent has run this CLI in its folder. Undefined while one does. */
  aloneSince?: number;
  /** Reads a SQLite file. A missing one has no rows. */
  query(file: string, sql: string, ...values: (string | number)[]): Fields[];
  /** Full paths. A missing folder is an empty one. */
  list(folder: string): string[];
  exists(path: string): boolean;
  /** Whether a name that an agent chose can be part of a path without leading out of its folder. */
  isFileName(name: string): boolean;
  readJson<Value>(path: string, schema: z.ZodType<Value>): Value | undefined;
  readFirstLine<Value>(path: string, schema: z.ZodType<Value>): Value | undefined;
}

/** Options that go together. A value may be left out, and never starts with a dash. */
export interface OptionGroup {
  takesValue: RegExp;
  alone?: RegExp;
}

/** For a CLI that takes a prompt as an argument and can resume a conversation. */
export interface Launcher {
  /** Words that run an agent in another way, and are no prompt. */
  subcommands?: RegExp;
  /** Arguments that are followed by a value with no spaces in it. */
  takesWord: RegExp;
  /** Options whose next argument is their value, though it may have spaces in it as a prompt does. */
  takesText: RegExp;
  /** The same, for options that take every argument up to the next option. */
  takesTexts: RegExp;
  /** Options whose value is the prompt. */
  takesPrompt?: RegExp;
  /** Arguments that choose a conversation. */
  session: OptionGroup;
  /** Options that make a worktree, or move to another folder. */
  worktree: OptionGroup;
  /** An argument with which it does one task and ends, with no input box. */
  headless?: RegExp;
  /** It writes its name over its command line, so that its arguments cannot be read from its process. */
  hidesArguments?: boolean;
  /** The arguments, joined by spaces, of a process that one agent starts and all then share. */
  daemon?: RegExp;
  /** The option that lets it read a further folder without asking. */
  addsFolder?: string;
  /** A line that it prints when it is quit, and not when it crashes. */
  farewell?: RegExp;
  /** A file that it keeps while it runs, and leaves behind only when it crashes. */
  statusFile?(home: string, pid: number): string;
  /** The arguments that carry on this session, or without one begin a new one. */
  withSession(args: string[], sessionId: string | undefined): string[];
  /** Whether, with these arguments, it would lose a prompt among them, which must then be typed. */
  losesPrompt?(args: string[]): boolean;
  /** Where the prompt does not go last, after `--`. */
  withPrompt?(args: string[], prompt: string): string[];
}
