import type { HostNews, Offer } from '../../../src/domain/push.ts';
import type { Agent } from '../backends/backend.ts';
import type { Journal } from '../journal.ts';
import type { MessageChannel } from './channel.ts';

const KEPT_IDS = 100;

/** Gives an offer to a hook that waits for one. It calls `take` just before, and says whether it did. */
export type WaitingHooks = (offer: Offer, take: (via: string) => void) => boolean;

/** Messages that travel with nothing typed. Each id goes at most once, whatever crashes. */
export class Inbox {
  readonly #journal: Pick<Journal, 'recall' | 'keep'>;
  readonly #channels: MessageChannel[] = [];
  #offers: Offer[] = [];
  /** Taken back to be typed. A poll that was already on its way may offer them again. */
  #withdrawn: string[] = [];
  waitingHooks?: WaitingHooks;

  constructor(journal: Pick<Journal, 'recall' | 'keep'>) {
    this.#journal = journal;
  }

  get handed(): HostNews['handed'] {
    return this.#journal.recall<HostNews['handed']>('handed') ?? [];
  }

  add(channel: MessageChannel): void {
    this.#channels.push(channel);
  }

  reaches(agent: Agent): boolean {
    return agent.process === 'running' && this.#channels.some((channel) => channel.reaches(agent));
  }

  /** These replace the last poll's offers. What no channel takes now waits for a hook. */
  async offer(offers: Offer[], agentNamed: (name: string) => Agent | undefined): Promise<void> {
    this.#offers = offers.filter(({ id }) => !this.#withdrawn.includes(id) && this.#via(id) === undefined);
    await Promise.allSettled(this.#offers.map((offer) => this.#send(offer, agentNamed(offer.agent))));
  }

  /** The channel that took it, now or earlier. If none, none will. */
  async deliver(offer: Offer, agent: Agent | undefined, send: boolean): Promise<string | undefined> {
    this.drop(({ id }) => id === offer.id);
    this.#withdrawn = [...this.#withdrawn, offer.id].slice(-KEPT_IDS);
    if (send && this.#via(offer.id) === undefined) await this.#send(offer, agent);
    return this.#via(offer.id);
  }

  /** The text of the first offer that fits, which then counts as handed over. */
  take(fits: (offer: Offer) => boolean, via: string): string | undefined {
    const offer = this.#offers.find((each) => fits(each) && this.#via(each.id) === undefined);
    if (offer) this.#note(offer.id, via);
    return offer?.text;
  }

  holds(fits: (offer: Offer) => boolean): boolean {
    return this.#offers.some((each) => fits(each) && this.#via(each.id) === undefined);
  }

  drop(which: (offer: Offer) => boolean): void {
    this.#offers = this.#offers.filter((offer) => !which(offer));
  }

  async #send(offer: Offer, agent: Agent | undefined): Promise<void> {
    if (this.waitingHooks?.(offer, (via) => this.#note(offer.id, via))) return;
    for (const channel of this.#channels) {
      if (agent?.process !== 'running' || !channel.reaches(agent)) continue;
      this.#note(offer.id, channel.name);
      if (await channel.send(agent, offer)) return;
      this.#note(offer.id, undefined);
    }
  }

  #via(id: string): string | undefined {
    return this.handed.find((each) => each.id === id)?.via;
  }

  #note(id: string, via: string | undefined): void {
    const others = this.handed.filter((each) => each.id !== id);
    this.#journal.keep('handed', [...others, ...(via === undefined ? [] : [{ id, via }])].slice(-KEPT_IDS));
  }
}
