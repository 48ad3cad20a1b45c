import { log } from '../../log.ts';
import type { Operations } from '../../operations/operations.ts';

/** Who is asking, and what an answer needs. */
export interface SlackRequest {
  operations: Operations;
  /** Why this request may only read, if so. */
  readOnly?: string;
  /** The user as history records them. */
  by: string;
  /** The slash command, by the name it has in this workspace. */
  command: string;
  /** The dashboard's address. */
  origin: string;
  now: number;
}

/** Why nothing was done, in plain text, with the choices where there are any. */
export class Rejection extends Error {
  readonly choices: string[];

  constructor(message: string, choices: string[] = []) {
    super(message);
    this.name = 'Rejection';
    this.choices = choices;
  }
}

export function requireWriteAccess({ readOnly, by }: SlackRequest): void {
  if (readOnly === undefined) return;
  log('slack_refused', { by, reason: readOnly }, 'warn');
  throw new Rejection(`Nothing was done. ${readOnly}`);
}
