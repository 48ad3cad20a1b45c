import type { RelayStatus } from '../../domain/views.ts';
import { log } from '../../log.ts';
import { isKnown } from '../../operations/live.ts';
import type { Operations, Warned } from '../../operations/operations.ts';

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

/** Before saying that something is not there: it may be on a relay that could not be asked. */
export function requireKnown({ relays, warnings }: Warned<{ relays: RelayStatus[] }>): void {
  const why = warnings[0] ?? relays.find((relay) => relay.error && !isKnown(relay))?.error;
  if (why) throw new Rejection(`The tracker cannot tell just now, so nothing was done. ${why}`);
}

export function requireWriteAccess({ readOnly, by }: SlackRequest): void {
  if (readOnly === undefined) return;
  log('slack_refused', { by, reason: readOnly }, 'warn');
  throw new Rejection(`Nothing was done. ${readOnly}`);
}
