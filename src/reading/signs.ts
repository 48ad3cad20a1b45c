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
  command?: { action: string; asks?: string };
  /** The spinner's own count of tokens, and of time in this turn. */
  tokens?: number;
  turnMs?: number;
  /** A change in `tokens` means that a step has ended. */
  countsPerStep?: boolean;
  contextPercentLeft?: number;
  compacting?: boolean;
  /** The CLI's welcome text is still on screen, so nothing has scrolled off. */
  showsWelcome?: boolean;
}
