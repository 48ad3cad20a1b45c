import { randomUUID } from 'node:crypto';
import { cliOfProgram } from '../../../src/clis/index.ts';
import { type Decision, pendingFor } from '../../../src/domain/dialog.ts';
import type { Observation } from '../../../src/domain/observation.ts';
import type { Pending } from '../../../src/domain/pending.ts';
import { type Menu, readMenu } from '../../../src/reading/terminal/menu.ts';
import type { Agent } from '../backends/backend.ts';
import { Refusal } from '../refusal.ts';
import type { AnswerChannel } from './channel.ts';

type Look = Pick<Observation, 'screen' | 'personAttached' | 'atShell'>;

/** What answering by keys needs of the host. */
export interface Terminals {
  look(agent: Agent): Promise<Look>;
  press(agent: Agent, key: number | 'escape'): Promise<void>;
  /** Whether a held hook stands for the dialog on its screen. */
  isHeld(agent: Agent): boolean;
}

interface Shown {
  agent: Agent;
  menu: Menu;
  pending: Pending;
}

/** Dialogs known only from a screen, and answered with one key. The last resort: a late key answers the next dialog. */
export class ScreenDialogs implements AnswerChannel {
  readonly name = 'a key at its terminal';
  readonly #terminals: Terminals;
  readonly #shown = new Map<string, Shown>();

  constructor(terminals: Terminals) {
    this.#terminals = terminals;
  }

  /** Takes in a fresh look. Any change to the dialog, or a look without it, makes the next one another dialog. */
  see(agent: Agent, { screen, atShell }: Look): void {
    const keys = cliOfProgram(agent.cli ?? '')?.dialogs?.keys;
    const menu = screen && keys && !atShell ? readMenu(screen, keys) : undefined;
    const known = this.#shown.get(agent.name);
    if (!menu) this.#shown.delete(agent.name);
    else if (known?.menu.fingerprint !== menu.fingerprint || known.agent.runId !== agent.runId) {
      this.#shown.set(agent.name, {
        agent,
        menu,
        pending: pendingFor(randomUUID(), menu.dialog, agent.input === 'terminal'),
      });
    }
  }

  /** Looks again at those that show a dialog, and says whether any has changed. */
  async recheck(): Promise<boolean> {
    const before = [...this.#shown.values()].filter(({ agent }) => !this.#terminals.isHeld(agent));
    for (const { agent } of before) this.see(agent, await this.#terminals.look(agent).catch(() => ({})));
    return before.some((shown) => this.#shown.get(shown.agent.name) !== shown);
  }

  pendingOf(agent: Agent): Pending | undefined {
    const shown = this.#shown.get(agent.name);
    return shown?.agent.runId === agent.runId && !this.#terminals.isHeld(agent) ? shown?.pending : undefined;
  }

  async answer(agent: Agent, pendingId: string, decision: Decision): Promise<void> {
    const look = await this.#terminals.look(agent);
    this.see(agent, look);
    const digits = this.pendingOf(agent)?.id === pendingId ? this.#shown.get(agent.name)?.menu.digits : undefined;
    if (!digits) throw new Refusal('conflict', 'its screen no longer shows that dialog');
    if (look.personAttached) throw new Refusal('unsafe', 'a person is at its terminal');
    const index = decision.kind === 'choose' ? decision.picks[0]?.options[0] : 0;
    const key = decision.kind === 'deny' ? 'escape' : digits[index ?? -1];
    if (key === undefined) throw new Refusal('bad_request', 'no key gives that answer');
    await this.#terminals.press(agent, key);
  }
}
