import type { ActionRecord } from '../src/domain/history.ts';
import type { Answer } from '../src/domain/pending.ts';
import type { HookPush } from '../src/domain/push.ts';
import { errorMessage } from '../src/domain/text.ts';
import { collectMessage, nameFor, wakesForReminder } from '../src/engine/pushes.ts';
import { agentNamed } from '../src/engine/state.ts';
import type { HoldRequest } from '../src/operations/monitor.ts';
import {
  type AnswerResult,
  type AnswerUnderWay,
  beginAnswer,
  dialogsOf,
  finishAnswer,
  followHookDialog,
} from '../src/policy/dialogs.ts';
import type { World } from '../src/policy/transaction.ts';
import { RelayError } from '../src/relays/client.ts';
import type { Services } from './dispatch/dispatcher.ts';
import type { Held, HeldHooks } from './held-hooks.ts';
import type { RelayAccess } from './relay-access.ts';

/** Carries people's answers to dialogs, and reminders to the hooks that wait for one. */
export class Answers {
  readonly #services: Services;
  readonly #access: RelayAccess;
  readonly #hooks: HeldHooks;

  constructor(services: Services, access: RelayAccess, hooks: HeldHooks) {
    this.#services = services;
    this.#access = access;
    this.#hooks = hooks;
  }

  /** Undefined when there is no such agent. */
  async answer(
    world: World,
    name: string,
    answer: Answer,
    by: string,
  ): Promise<{ action: ActionRecord } | { refused: string } | { invalid: string } | undefined> {
    const { journal, settings } = this.#services;
    const asking = agentNamed(journal.state(world), name);
    const begun = asking && journal.change(world, (tx) => beginAnswer(tx, asking, answer, by));
    if (!begun || !('action' in begun)) return begun;

    const result = await this.#send(world, name, answer, begun);
    const later = settings.worldOf(world.relay);
    journal.change(later, (tx, state) => {
      const agent = agentNamed(state, name);
      if (agent) finishAnswer(tx, agent, answer, begun.action.id, result);
    });
    if (begun.holder === 'tracker' && result.outcome === 'sent') {
      journal.push(later, name, { closes: answer.pending, canReply: false });
    }
    return { action: begun.action };
  }

  /** Shows a dialog that a host holds, ahead of the poll that brings its hook in order. */
  showEarly(world: World, opened: HookPush): void {
    this.#services.journal.change(world, (_, state) => {
      const agent = agentNamed(state, nameFor(state, { ...opened, canReply: false }));
      if (agent) followHookDialog(agent, opened, 'host');
    });
  }

  hold(world: World, request: HoldRequest): Response {
    const state = this.#services.journal.state(world);
    const held = 'dialog' in request ? request : { agent: nameFor(state, request.push) };
    return this.#isWanted(held) ? this.#hooks.accept(held) : new Response(null, { status: 409 });
  }

  /** A hook that has gone leaves its dialog to the terminal. */
  onClose(world: World, held: Held | undefined): void {
    if (!held || !('dialog' in held)) return;
    const { journal } = this.#services;
    const agent = journal.document.fleet.agents.find((each) =>
      dialogsOf(each).some(({ pending }) => pending.id === held.dialog),
    );
    if (agent) journal.push(world, agent.name, { abandons: held.dialog, canReply: false });
  }

  /** Lets go of the hooks that wait in vain, and hands out the reminders that are due. Call it after any change. */
  serveHooks(world: World): void {
    const { journal } = this.#services;
    for (const held of this.#hooks.all()) {
      if (!this.#isWanted(held)) this.#hooks.reply(held);
      if (!('agent' in held)) continue;
      const agent = journal.document.fleet.agents.find(({ name }) => name === held.agent);
      if (!agent || !wakesForReminder(agent)) continue;
      const reminder = journal.change(world, (tx) => collectMessage(tx, agent));
      if (reminder) this.#hooks.reply(held, { reminder });
    }
  }

  #isWanted(held: Held): boolean {
    return this.#services.journal.document.fleet.agents.some((agent) =>
      'dialog' in held
        ? dialogsOf(agent).some(({ pending }) => pending.id === held.dialog && pending.answerable)
        : agent.name === held.agent,
    );
  }

  async #send(world: World, name: string, answer: Answer, { holder, decision }: AnswerUnderWay): Promise<AnswerResult> {
    if (holder === 'tracker') {
      if (this.#hooks.reply({ dialog: answer.pending }, decision)) return { outcome: 'sent', detail: 'to its hook' };
      return { outcome: 'unreachable', detail: 'its hook no longer waits, so answer at the terminal' };
    }
    try {
      const client = this.#access.client(world.relay, (url, init) => fetch(url, init));
      return (await client.answer?.(name, answer)) ?? { outcome: 'unreachable', detail: 'this relay takes no answers' };
    } catch (error) {
      const wasRefused = error instanceof RelayError && error.fault === 'rejected';
      return { outcome: wasRefused ? 'skipped' : 'failed', detail: errorMessage(error) };
    }
  }
}
