import { decisionFor } from '../../../src/domain/dialog.ts';
import type { Answer, Pending } from '../../../src/domain/pending.ts';
import type { AnswerResult } from '../../../src/policy/dialogs.ts';
import type { Agent } from '../backends/backend.ts';
import { Refusal } from '../refusal.ts';
import type { TrackerLine } from '../tracker-line.ts';
import type { AnswerChannel } from './channel.ts';

const KEPT_ANSWERED = 200;

/** The dialogs that the host's channels see in its agents. */
export class Dialogs {
  readonly #line: TrackerLine;
  readonly #isAllowed: boolean;
  readonly #channels: AnswerChannel[] = [];
  #answered: string[] = [];

  constructor(line: TrackerLine, isAllowed: boolean) {
    this.#line = line;
    this.#isAllowed = isAllowed;
  }

  /** A later channel is preferred to an earlier one. */
  add(channel: AnswerChannel): void {
    this.#channels.unshift(channel);
  }

  /** A dialog has opened or ended. */
  changed(): void {
    this.#line.tell();
  }

  pendingOf(agent: Agent): Pending | undefined {
    return this.#find(agent)?.pending;
  }

  async answer(agent: Agent | undefined, answer: Answer): Promise<AnswerResult> {
    const found = agent && this.#find(agent);
    if (!agent || found?.pending.id !== answer.pending) {
      return { outcome: 'gone', detail: 'that dialog is no longer open' };
    }
    const { channel, pending } = found;
    if (!pending.answerable) return { outcome: 'unreachable', detail: 'it can be answered only at the terminal' };
    const decision = decisionFor(pending, answer);
    if ('error' in decision) throw new Refusal('bad_request', decision.error);
    // Marked before anything is awaited, so that of two answers only one goes.
    this.#answered = [...this.#answered, pending.id].slice(-KEPT_ANSWERED);
    try {
      await channel.answer(agent, pending.id, decision);
      return { outcome: 'sent', detail: `through ${channel.name}` };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.code === 'conflict') return { outcome: 'gone', detail: error.message };
      this.#answered = this.#answered.filter((id) => id !== pending.id);
      return { outcome: 'skipped', detail: error.message };
    }
  }

  #find(agent: Agent): { channel: AnswerChannel; pending: Pending } | undefined {
    if (agent.process !== 'running') return undefined;
    for (const channel of this.#channels) {
      const pending = channel.pendingOf(agent);
      if (!pending) continue;
      if (this.#answered.includes(pending.id)) return undefined;
      return { channel, pending: { ...pending, answerable: pending.answerable && this.#isAllowed } };
    }
    return undefined;
  }
}
