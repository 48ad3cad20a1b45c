import type { Decision } from '../../../src/domain/dialog.ts';
import type { Pending } from '../../../src/domain/pending.ts';
import type { Offer } from '../../../src/domain/push.ts';
import type { Agent } from '../backends/backend.ts';

/** A way to see an agent's dialog and to answer it. */
export interface AnswerChannel {
  /** For the record, such as "Codex's socket". */
  readonly name: string;
  pendingOf(agent: Agent): Pending | undefined;
  /** Throws a `Refusal` when nothing was done: `conflict` if that dialog has gone. */
  answer(agent: Agent, pendingId: string, decision: Decision): Promise<void>;
}

/** A way to give an agent a message with nothing typed. */
export interface MessageChannel {
  readonly name: string;
  reaches(agent: Agent): boolean;
  /** False when nothing was sent. After a throw it may have been, so it is not tried again. */
  send(agent: Agent, message: Pick<Offer, 'id' | 'text' | 'from'>): Promise<boolean>;
}
