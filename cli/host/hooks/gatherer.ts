import { type Decision, decisionFor, endsDialog } from '../../../src/domain/dialog.ts';
import { SECOND } from '../../../src/domain/duration.ts';
import type { Answer, Pending } from '../../../src/domain/pending.ts';
import type { HookPush, Offer } from '../../../src/domain/push.ts';
import { RELEASED, reminderReply, type Wait } from '../../../src/http/ingest/held-reply.ts';
import type { AnswerResult } from '../../../src/policy/dialogs.ts';
import type { Inbox } from '../dialogs/inbox.ts';
import { Refusal } from '../refusal.ts';
import type { HookQueue } from './queue.ts';

/** A CLI may draw its dialog only once the hook has ended, and wipe it only a moment after its answer. */
const REDRAW_MS = 1.5 * SECOND;
const MAX_UNHELD = 200;

type Sender = Pick<HookPush, 'agent' | 'sessionId' | 'cli' | 'cwd'>;

interface OpenDialog {
  sender: Sender;
  pending: Pending;
  subagent?: string;
  /** While its hook is held. Without a decision, the hook is only let go. */
  reply?: (decision?: Decision) => void;
}

interface Sleeper {
  sender: Sender;
  wake(reply: string): void;
}

function isSame(a: Sender, b: Sender): boolean {
  return a.sessionId === undefined ? a.agent === b.agent : a.sessionId === b.sessionId;
}

/** Gathers hooks for the tracker's next poll, and holds those that wait for an answer or a reminder. */
export class HookGatherer {
  readonly queue: HookQueue;
  readonly #inbox: Inbox;
  readonly #tell: (opened?: HookPush) => void;
  #dialogs: OpenDialog[] = [];
  #sleepers: Sleeper[] = [];
  #lastAnswered?: { sender: Sender; at: number };

  /** `tell` asks the tracker for a poll. */
  constructor(queue: HookQueue, inbox: Inbox, tell: (opened?: HookPush) => void) {
    this.queue = queue;
    this.#inbox = inbox;
    this.#tell = tell;
    inbox.waitingHooks = (offer, take) => this.#wake(offer, take);
  }

  take(push: HookPush): void {
    const { dialog, events = [] } = push;
    this.queue.add(push);
    const ended = this.#dialogs.filter(
      ({ sender, pending, subagent }) =>
        pending.id === push.closes ||
        pending.id === dialog?.id ||
        (isSame(sender, push) && endsDialog(events, subagent)),
    );
    for (const each of ended) this.#end(each);
    if (dialog) {
      const { agent, sessionId, cli, cwd } = push;
      const subagent = events.find((event) => event.subagent)?.subagent;
      this.#dialogs.push({ sender: { agent, sessionId, cli, cwd }, pending: dialog, subagent });
      if (!dialog.answerable) this.#showUnheld();
    }
    if (dialog || ended.length > 0) this.#tell(dialog && push);
    this.#followTurn(push);
  }

  /** The message that this hook's reply should carry. */
  collect(sender: Sender): string | undefined {
    return this.#inbox.take((offer) => isSame(sender, offer), 'the reply to its own hook');
  }

  hasMessageFor(sender: Sender): boolean {
    return this.#inbox.holds((offer) => isSame(sender, offer));
  }

  /** Call it straight after `take`. */
  holdDialog(id: string | undefined, replyFor: (decision: Decision) => object): Wait {
    const { promise, resolve } = Promise.withResolvers<string>();
    const dialog = this.#dialogs.find(({ pending }) => pending.id === id);
    if (dialog) dialog.reply = (decision) => resolve(decision ? JSON.stringify(replyFor(decision)) : RELEASED);
    const cancel = (): void => {
      if (!dialog?.reply) return;
      dialog.reply = undefined;
      this.queue.add({ ...dialog.sender, events: [], abandons: id });
      this.#tell();
    };
    return { reply: promise, cancel };
  }

  holdForReminder(sender: Sender): Wait {
    this.#releaseSleepers(sender);
    const { promise, resolve } = Promise.withResolvers<string>();
    const sleeper = { sender, wake: resolve };
    this.#sleepers.push(sleeper);
    return { reply: promise, cancel: () => this.#forget(sleeper) };
  }

  /** Whether the dialog on this session's screen is a held hook's, which keys must then leave alone. */
  covers(sessionId: string | undefined): boolean {
    if (sessionId === undefined) return false;
    const last = this.#lastAnswered;
    if (last?.sender.sessionId === sessionId && Date.now() - last.at < REDRAW_MS) return true;
    return this.#dialogs.some(({ sender, reply }) => reply && sender.sessionId === sessionId);
  }

  /** Undefined if no hook here opened that dialog. */
  answer(answer: Answer): AnswerResult | undefined {
    const dialog = this.#dialogs.find(({ pending }) => pending.id === answer.pending);
    if (!dialog) return undefined;
    if (!dialog.reply) return { outcome: 'unreachable', detail: 'its hook no longer waits, so answer at the terminal' };
    const decision = decisionFor(dialog.pending, answer);
    if ('error' in decision) throw new Refusal('bad_request', decision.error);
    this.#end(dialog, decision);
    this.#lastAnswered = { sender: dialog.sender, at: Date.now() };
    this.queue.add({ ...dialog.sender, events: [], closes: answer.pending });
    this.#tell();
    return { outcome: 'sent', detail: 'to its hook' };
  }

  #end(dialog: OpenDialog, decision?: Decision): void {
    dialog.reply?.(decision);
    dialog.reply = undefined;
    this.#dialogs = this.#dialogs.filter((other) => other !== dialog);
  }

  /** Its screen may offer keys, once it is drawn. A session that is killed never says that its dialog has ended. */
  #showUnheld(): void {
    setTimeout(this.#tell, REDRAW_MS).unref();
    const surplus = this.#dialogs.filter(({ reply }) => !reply).slice(0, -MAX_UNHELD);
    for (const dialog of surplus) this.#end(dialog);
  }

  /** What an offer was for may pass between two polls. */
  #followTurn(push: HookPush): void {
    const kinds = (push.events ?? []).flatMap(({ kind, subagent }) => (subagent ? [] : kind));
    const isAwake = kinds.includes('prompt') || kinds.includes('session_end');
    if (isAwake) this.#releaseSleepers(push);
    const isVoid = (offer: Offer): boolean =>
      offer.from === 'tracker' && (kinds.includes('interrupted') || (isAwake && offer.whileIdle === true));
    this.#inbox.drop((offer) => isSame(push, offer) && isVoid(offer));
  }

  /** The CLI tells its model that this is not the user's word, so a person's message never goes this way. */
  #wake(offer: Offer, take: (via: string) => void): boolean {
    const sleeper = this.#sleepers.find(({ sender }) => isSame(sender, offer));
    if (!sleeper || offer.from !== 'tracker') return false;
    take('a hook that woke it');
    this.#forget(sleeper);
    sleeper.wake(reminderReply(offer.text));
    return true;
  }

  #releaseSleepers(sender: Sender): void {
    for (const sleeper of this.#sleepers.filter((each) => isSame(each.sender, sender))) {
      this.#forget(sleeper);
      sleeper.wake(RELEASED);
    }
  }

  #forget(sleeper: Sleeper): void {
    this.#sleepers = this.#sleepers.filter((other) => other !== sleeper);
  }
}
