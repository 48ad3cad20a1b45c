import type { NtfySettings } from '../../src/config/channel.ts';
import type { RelayConfig } from '../../src/config/schema.ts';
import { MINUTE, SECOND } from '../../src/domain/duration.ts';
import type { Pending } from '../../src/domain/pending.ts';
import { redact } from '../../src/domain/redact.ts';
import { errorMessage } from '../../src/domain/text.ts';
import type { Fetcher } from '../../src/fetching.ts';
import { log } from '../../src/log.ts';
import { enabledChannels } from '../../src/notify/index.ts';
import { choiceOf, readReplies } from '../../src/notify/ntfy/replies.ts';
import { publish } from '../../src/notify/ntfy/server.ts';
import { createOperations } from '../../src/operations/index.ts';
import type { Dispatcher, Services } from './dispatcher.ts';

/** ntfy allows one request every five seconds, and most answers come soon after their alert. */
const GAPS = { fresh: 5 * SECOND, later: 20 * SECOND, afterFailure: 30 * SECOND };
const FRESH_FOR = 5 * MINUTE;
/** The read, and a word to whoever pressed in vain. */
const REQUESTS_PER_READ = 2;

type ReplyChannel = NtfySettings & { name: string };

interface Asked {
  incident: string;
  agent: string;
  pending: Pending;
  alertedAt: number;
}

/** Reads ntfy's reply topics while an alerted dialog is open. Each read ends at once, so the object sleeps between. */
export class ReplyDispatcher implements Dispatcher {
  readonly #services: Services;
  #channels: ReplyChannel[] = [];
  #nextAt = 0;
  #reading = false;

  constructor(services: Services) {
    this.#services = services;
  }

  start(relay: RelayConfig): Promise<void>[] {
    const { settings, budget } = this.#services;
    const asked = this.#asked();
    this.#channels = (asked.length > 0 ? enabledChannels(settings.worldOf(relay).config) : [])
      .filter((channel) => channel.channel === 'ntfy')
      .filter(({ ntfyReplyTopic, relays }) => ntfyReplyTopic && (relays?.includes(relay.id) ?? true));
    const allowance = this.dueAt() <= Date.now() && budget.tryReserve(REQUESTS_PER_READ * this.#channels.length);
    if (!allowance) return [];
    this.#reading = true;
    const isFresh = asked.some(({ alertedAt }) => Date.now() - alertedAt < FRESH_FOR);
    this.#nextAt = Date.now() + (isFresh ? GAPS.fresh : GAPS.later);
    const reads = this.#channels.map((channel) =>
      this.#read(relay, channel, allowance.fetch).catch((error: unknown) => {
        this.#nextAt = Date.now() + GAPS.afterFailure;
        log('replies_unread', { relay: relay.id, channel: channel.name, error: redact(errorMessage(error)) }, 'warn');
      }),
    );
    return [
      Promise.all(reads).then(() => {
        allowance.release();
        this.#reading = false;
      }),
    ];
  }

  dueAt(): number {
    return this.#channels.length === 0 || this.#reading ? Infinity : this.#nextAt;
  }

  #asked(): Asked[] {
    const { incidents, agents } = this.#services.journal.document.fleet;
    return incidents.flatMap(({ incident, dialog }) => {
      const agent = dialog?.answerable ? agents.find(({ pending }) => pending?.id === dialog.id) : undefined;
      return agent?.pending?.answerable
        ? { incident: incident.id, agent: agent.name, pending: agent.pending, alertedAt: dialog?.shownAt ?? 0 }
        : [];
    });
  }

  async #read(relay: RelayConfig, channel: ReplyChannel, fetcher: Fetcher): Promise<void> {
    const { journal, env } = this.#services;
    const secret = env.TRACKER_TOKEN?.trim();
    const replies = await readReplies(channel, fetcher, journal.document.lastReplies?.[channel.name]);
    const last = replies.at(-1);
    if (!last || !secret) return;
    // Stored first, so that no press is acted on twice.
    journal.document.lastReplies = { ...journal.document.lastReplies, [channel.name]: last.id };
    journal.saveDocument();

    for (const { incident, agent, pending } of this.#asked()) {
      const choice = choiceOf(replies, secret, channel, { incident, pending });
      if (choice === undefined) continue;
      const failure = await createOperations(env)
        .command(relay.id, agent, { type: 'answer', pending: pending.id, choice }, `ntfy:${channel.ntfyTopic}`)
        .then(
          ({ action }) => (action.outcome === 'sent' ? undefined : (action.detail ?? action.outcome)),
          errorMessage,
        );
      if (failure) await publish(channel, fetcher, { title: `Your answer did not reach ${agent}`, message: failure });
    }
  }
}
