import type { Decision, Dialog } from '../domain/dialog.ts';
import type { Fields } from '../reading/events/json.ts';

/** How a CLI's dialogs are seen and answered. It may have any of the parts. */
export interface DialogProfile {
  /** The dialog that this hook opens, whole. */
  inHook?(payload: Fields): Dialog | undefined;
  held?: HeldHooks;
  keys?: DialogKeys;
}

/** For a CLI that keeps a dialog usable while its hook waits. */
export interface HeldHooks {
  mayWait(payload: Fields): boolean;
  reply(payload: Fields, decision: Decision): object;
  /** A plugin needs none of this, since it ends its own waits. */
  commands?: WaitingCommands;
}

interface WaitingCommands {
  /** The event that opens a dialog. */
  dialogEvent: string;
  /** Settings that let a hook at the end of a turn wait in the background, and wake the agent. */
  rewake: Record<string, unknown>;
  /** Shell words for the file that says `"status":"waiting"` while a dialog shows. No file: nobody could see one. */
  statusFile: string;
}

/** For a numbered menu in which a digit picks at once and Escape refuses. Patterns are tried on one row at a time. */
export interface DialogKeys {
  /** The dialog's first row, among the rows above its menu. Negative if that is off the screen. */
  top(above: string[]): number;
  /** In the text of a dialog that can be answered. */
  permission: RegExp;
  plan?: RegExp;
  /** The first row of one question that takes one choice. */
  question?: RegExp;
  /** The option that allows this once and changes nothing else. */
  allow: RegExp;
  /** Options of a question that are no answer in themselves. */
  notAnswer?: RegExp;
  /** Says that some of what is asked is out of sight. */
  cut: RegExp;
}
