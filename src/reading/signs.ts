import type { AgentEvent } from '../domain/observation.ts';
import type { FailureCondition } from './failure.ts';

export interface Dialog {
  /** `loop` is a CLI's own loop guard. A sign-in or limit menu is named for its cause. */
  kind: 'permission' | 'question' | 'loop' | FailureCondition;
  text: string;
}

/** A failure of the model's API, as the CLI itself reports it. */
export interface Failure {
  condition: FailureCondition;
  text: string;
  /** The CLI is trying again, or has said that it will. */
  selfRecovering: boolean;
  /** Which try is under way, where the CLI counts them. */
  attempt?: number;
  /** A try is under way. */
  retrying?: boolean;
}

/** What an agent's output shows of its present state, apart from the history of what it did. */
export interface Signs {
  /** Set when the frame of a known CLI is on screen. */
  cli?: string;
  busy: boolean;
  /** An input box or a prompt is showing. */
  atPrompt: boolean;
  /** `suggestion`: the CLI's own, going by the cursor alone. */
  draft?: { whose: 'person' | 'ours' | 'broker' | 'suggestion'; text: string };
  dialog?: Dialog;
  failure?: Failure;
  /** `quit`: there is evidence that the program has ended. `bare`: only a shell prompt. */
  shell?: 'quit' | 'bare';
  /** The command that is still running, and the question it is waiting on. */
  command?: { action: string; asks?: string; waits?: boolean };
  /** The spinner's own count of tokens, and of time in this turn. */
  tokens?: number;
  turnMs?: number;
  /** A change in `tokens` means that a step has ended. */
  countsPerStep?: boolean;
  contextPercentLeft?: number;
  compacting?: boolean;
  /** The CLI's welcome text is still on screen, so nothing has scrolled off. */
  showsWelcome?: boolean;
  /** Nothing but that text is. */
  untouched?: boolean;
  /** Work that the CLI says is still running behind its prompt. */
  background?: 'agent' | 'shell';
  /** The latest call, while the screen hides what it does or prints. `repeats`: of the words that announce it. */
  hiddenCall?: { action: string; say?: string; failed?: boolean; repeats: number };
  /** How many different calls are in view. */
  callsInView?: number;
  /** A reply that is still being written. */
  writing?: string;
}

/** What screens and logs are read into: the events of any source, and a few that only they have. */
export type OutputEvent =
  | (AgentEvent & {
      /** A step that a full screen must have scrolled past. It is no sign of life. */
      inferred?: boolean;
    })
  /** A message of ours is in the conversation, or is `queued` for it. */
  | { kind: 'our_message'; ref?: string; queued?: boolean; replyLines?: number }
  /** The CLI's own tool asks this, without waiting in a dialog. */
  | { kind: 'question'; text: string }
  /** An entry is still being drawn. With an `action`, it is a call. */
  | { kind: 'drawing'; action?: string }
  /** Digests of text in view. Where it `counts`, any that is new is progress. */
  | { kind: 'content'; keys: number[]; counts: boolean }
  /** A new line of a log. */
  | { kind: 'line'; text: string; beforePrompt: boolean }
  /** Text to keep as the agent's last output. */
  | { kind: 'printed'; lines: string[] }
  /** Something moved, though it may be nothing new. */
  | { kind: 'activity' };
