import type { RelayConfig } from '../src/config/schema.ts';
import { pollIntervalOf } from '../src/config/thresholds.ts';
import { redact } from '../src/domain/redact.ts';
import { errorMessage } from '../src/domain/text.ts';
import { offersIn } from '../src/engine/offers.ts';
import { readingOrder, type Seen } from '../src/engine/tick.ts';
import type { Fetcher } from '../src/fetching.ts';
import { pushTokenOf } from '../src/operations/relays.ts';
import type { Poll, RelayClient } from '../src/relays/client.ts';
import { createRelayClient } from '../src/relays/index.ts';
import type { Services } from './dispatch/dispatcher.ts';
import type { HostLink } from './host-link.ts';
import { MIN_POLL_REQUESTS } from './request-budget.ts';

/** Kept back from a poll, so that its alerts can go out in the same tick. */
const KEPT_FOR_ALERTS = 4;

/** The way to the relay: over HTTP, or over the link of a host that has dialled in. */
export class RelayAccess {
  readonly #services: Services;
  readonly #link: HostLink;

  constructor(services: Services, link: HostLink) {
    this.#services = services;
    this.#link = link;
  }

  isPolled(relay: RelayConfig): boolean {
    if (relay.type === 'push') return false;
    return relay.url !== undefined || relay.type === 'monitoring' || this.#services.journal.document.dialledIn === true;
  }

  client(relay: RelayConfig, overHttp: Fetcher): RelayClient {
    const { settings, journal } = this.#services;
    return createRelayClient(relay, {
      fetch: relay.url === undefined ? this.#link.fetch : overHttp,
      timeoutMs: settings.worldOf(relay).config.requestTimeout,
      cursor: journal.document.cursor,
    });
  }

  /** Never throws: a failure is what was seen. */
  async poll(relay: RelayConfig): Promise<{ seen: Seen; poll?: Poll; offered?: string[] }> {
    const { env, settings, journal, budget } = this.#services;
    const world = settings.worldOf(relay);
    const polledAt = world.now;
    if (!this.isPolled(relay)) return { seen: { agents: [], polledAt } };
    const requests = Math.max(budget.left - KEPT_FOR_ALERTS, MIN_POLL_REQUESTS);
    const pollIntervalMs = pollIntervalOf(world.config, relay);
    const priority = readingOrder(journal.document.fleet, polledAt, pollIntervalMs);
    const offers = offersIn(journal.document.fleet, polledAt);
    const pushToken = pushTokenOf(env, relay);
    const hooks = pushToken
      ? { relay: relay.id, pushToken, tracker: settings.linkTo(''), pollIntervalMs, offers }
      : undefined;
    const allowance = budget.reserve(requests);
    try {
      const request = { cursor: journal.document.cursor, priority, budget: requests, now: polledAt, hooks };
      const poll = await this.client(relay, allowance.fetch).poll(request);
      const { agents, news, judge } = poll;
      const offered = news && offers.map(({ id }) => id).filter((id) => !news.handed.some((each) => each.id === id));
      return { seen: { agents, news, judge, polledAt }, poll, offered };
    } catch (error) {
      return { seen: { error: redact(errorMessage(error)), polledAt } };
    } finally {
      allowance.release();
    }
  }
}
