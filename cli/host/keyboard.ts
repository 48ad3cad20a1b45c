import { setTimeout as sleep } from 'node:timers/promises';
import type { TypingHazard } from '../../src/domain/analysis.ts';
import { clockAt } from '../../src/domain/clock.ts';
import { DEFAULT_THRESHOLDS } from '../../src/domain/thresholds.ts';
import { perceive } from '../../src/engine/perceive.ts';
import { isTooSmall } from '../../src/reading/terminal/render.ts';
import { familyOf } from '../../src/relays/broker/launch.ts';
import type { Key } from '../../src/relays/client.ts';
import type { Agent, Backend } from './backends/backend.ts';
import type { Fleet } from './fleet.ts';
import { KeyedQueue } from './keyed-queue.ts';
import { Refusal } from './refusal.ts';

/** An Enter that comes sooner after the text is taken for part of a paste. */
const PASTE_PAUSE_MS = 600;

const HAZARDS: Record<TypingHazard, string> = {
  dialog: 'a dialog is open, and any key could answer it',
  draft: 'there is a draft in its input box',
  own_draft: 'there is a draft in its input box',
  person: 'a person is at its terminal',
  limit_wait: 'it is waiting out a limit, and typing would cancel the wait',
  shell: 'what is typed could reach a shell',
  gone: 'it is not running',
  unreadable: 'its screen cannot be read',
};

/** A caller that types step by step has put the draft there, and judges it by what it remembers sending. */
const DRAFTS: TypingHazard[] = ['draft', 'own_draft'];

/** Text and keys into agents' terminals, each after a fresh read. */
export class Keyboard {
  readonly #fleet: Fleet;
  readonly #queue = new KeyedQueue();

  constructor(fleet: Fleet) {
    this.#fleet = fleet;
  }

  type(name: string, text: string): Promise<void> {
    return this.#queue.take(name, async () => {
      const { agent, backend } = await this.#check(name, DRAFTS);
      await paste(backend, agent, text);
    });
  }

  press(name: string, key: Key): Promise<void> {
    return this.#queue.take(name, async () => {
      const { agent, backend } = await this.#check(name, DRAFTS);
      await backend.press(agent, key);
    });
  }

  /** The text and then Enter. */
  message(name: string, text: string): Promise<void> {
    return this.#queue.take(name, async () => {
      const known = await this.#fleet.find(name);
      if (known.process === 'running' && known.input === 'messages') {
        return this.#fleet.watcher.backendOf(known.source)?.write(known, text);
      }
      const { agent, backend } = await this.#check(name, []);
      await paste(backend, agent, text);
      await sleep(PASTE_PAUSE_MS);
      await this.#check(name, DRAFTS, 'The text was typed but not sent');
      await backend.press(agent, 'enter');
    });
  }

  async #check(
    name: string,
    allowed: TypingHazard[],
    outcome = 'Nothing was typed',
  ): Promise<{ agent: Agent; backend: Backend }> {
    const seen = await this.#fleet.look(name);
    const agent = this.#fleet.watcher.roster.get(name);
    const backend = agent && this.#fleet.watcher.backendOf(agent.source);
    const refuse = (why: string): Refusal => new Refusal('unsafe', `${outcome} to ${name}: ${why}.`);
    if (seen.atShell || (seen.process === 'running' && agent?.input === 'none')) throw refuse(HAZARDS.shell);
    if (seen.process !== 'running') throw refuse(HAZARDS.gone);
    if (!backend || agent.input !== 'terminal') throw refuse('it has no terminal');
    if (seen.personAttached) throw refuse(HAZARDS.person);
    if (!seen.screen) throw refuse(HAZARDS.unreadable);
    if (isTooSmall({ cols: seen.screen.cols, rows: seen.screen.lines.length })) {
      throw refuse('its terminal is too small to show whether a dialog is open');
    }
    const context = { clock: clockAt(Date.now()), thresholds: DEFAULT_THRESHOLDS, sent: [] };
    const { hazard } = perceive(undefined, seen, context).assessment;
    if (hazard && !allowed.includes(hazard)) throw refuse(HAZARDS[hazard]);
    return { agent, backend };
  }
}

/** Only a CLI that is known to take a paste whole is given line breaks: to any other program each is an Enter. */
function paste(backend: Backend, agent: Agent, text: string): Promise<void> {
  if (text.includes('\n') && !familyOf(agent.cli ?? '')) {
    throw new Refusal('unsafe', `Nothing was typed to ${agent.name}: it would take each line break for Enter.`);
  }
  return backend.write(agent, text);
}
