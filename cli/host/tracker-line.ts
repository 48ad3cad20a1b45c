import { MINUTE, SECOND } from '../../src/domain/duration.ts';
import type { HookPush } from '../../src/domain/push.ts';
import type { NewsFrame } from '../../src/relays/monitoring/frames.ts';
import type { HookOrder } from '../../src/relays/monitoring/protocol.ts';
import { accessHeaders } from '../local/client.ts';

const MISSED_POLLS = 3;
const TELL_TIMEOUT_MS = 5 * SECOND;

export type TellOverLink = (frame: NewsFrame) => void;

/** The tracker whose hooks this host gathers, and the way to tell it of news between its polls. */
export class TrackerLine {
  #order?: HookOrder;
  #polledAt = 0;
  #tellOverLink?: TellOverLink;
  /** The tracker's address as hooks know it, which is sure to work from this machine. */
  addressFromHooks?: string;

  /** Undefined once the polls have stopped, so that hooks go to the tracker by themselves. */
  get order(): HookOrder | undefined {
    const lapsesAt = this.#polledAt + MISSED_POLLS * (this.#order?.pollIntervalMs ?? 0) + MINUTE;
    return Date.now() < lapsesAt ? this.#order : undefined;
  }

  /** Says whether this poll is the one tracker's. While that one polls, a second gets the agents but no hooks. */
  onPoll(order: HookOrder, tellOverLink?: TellOverLink): boolean {
    if (this.order && this.order.pushToken !== order.pushToken) return false;
    [this.#order, this.#polledAt, this.#tellOverLink] = [order, Date.now(), tellOverLink];
    return true;
  }

  /** Asks for a poll. If that fails, the news waits for the next one. */
  tell(opened?: HookPush): void {
    const { order } = this;
    const tracker = this.addressFromHooks ?? order?.tracker;
    if (this.#tellOverLink) this.#tellOverLink({ news: { opened } });
    else if (order && tracker) {
      fetch(`${tracker}/api/relays/${encodeURIComponent(order.relay)}/poll`, {
        method: 'POST',
        headers: { ...accessHeaders(), Authorization: `Bearer ${order.pushToken}` },
        redirect: 'manual',
        signal: AbortSignal.timeout(TELL_TIMEOUT_MS),
      }).catch(() => {});
    }
  }
}
