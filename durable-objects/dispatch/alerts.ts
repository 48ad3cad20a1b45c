import type { RelayConfig } from '../../src/config/schema.ts';
import { HOUR, MINUTE, SECOND } from '../../src/domain/duration.ts';
import type { DeliveryRecord } from '../../src/domain/history.ts';
import { redact } from '../../src/domain/redact.ts';
import { errorMessage } from '../../src/domain/text.ts';
import { log } from '../../src/log.ts';
import { createNotifiers } from '../../src/notify/index.ts';
import { DeliveryError } from '../../src/notify/notifier.ts';
import type { Allowance } from '../request-budget.ts';
import type { Delivery, Head } from '../storage/alert-queue.ts';
import type { Dispatcher, Services } from './dispatcher.ts';

const REQUESTS_PER_ALERT = 5;
const MAX_RETRY_GAP = 5 * MINUTE;
const MAX_RETRY_AFTER = HOUR;

/** Sends alerts one at a time to each channel, and retries them until they are delivered or refused for good. */
export class AlertDispatcher implements Dispatcher {
  readonly #services: Services;
  readonly #busy = new Set<string>();

  constructor(services: Services) {
    this.#services = services;
  }

  start(relay: RelayConfig): Promise<void>[] {
    const { journal, budget } = this.#services;
    return this.#waiting().flatMap(({ seq, channel, dueAt }) => {
      const delivery = dueAt <= Date.now() && !this.#busy.has(channel) ? journal.alerts.get(seq) : undefined;
      const allowance = delivery && budget.tryReserve(REQUESTS_PER_ALERT);
      if (!delivery || !allowance) return [];
      this.#busy.add(channel);
      return this.#send(relay, delivery, allowance).finally(() => {
        allowance.release();
        this.#busy.delete(channel);
      });
    });
  }

  dueAt(): number {
    return Math.min(...this.#waiting().map(({ dueAt }) => dueAt));
  }

  /** A retry's gap counts from the channel's latest failure, so an outage costs no more for having many alerts waiting. */
  #waiting(): Head[] {
    const { alerts, document } = this.#services.journal;
    const quietUntil = new Map(document.quietUntil);
    const dueAt = ({ channel, attempts, dueAt }: Head): number => {
      const fault = document.channelFaults.find((each) => each.channel === channel && !each.permanent);
      const retryAt = fault && attempts > 0 ? fault.at + gapAfter(attempts) : 0;
      return Math.max(dueAt, retryAt, quietUntil.get(channel) ?? 0);
    };
    return alerts
      .heads()
      .filter(({ channel }) => !this.#busy.has(channel))
      .map((head) => ({ ...head, dueAt: dueAt(head) }))
      .sort((a, b) => a.dueAt - b.dueAt || a.seq - b.seq);
  }

  async #send(relay: RelayConfig, delivery: Delivery, { fetch }: Allowance): Promise<void> {
    const { settings, env } = this.#services;
    const { alert, channel, ref } = delivery;
    try {
      const notifier = createNotifiers(settings.worldOf(relay).config, env).find(({ name }) => name === channel);
      if (!notifier) throw new DeliveryError('The channel is no longer configured.', { permanent: true });
      this.#record(delivery, await notifier.send(alert, { fetch, link: settings.linkTo(alert.path), ref }));
    } catch (error) {
      const known = error instanceof DeliveryError;
      this.#record(delivery, known ? error : new DeliveryError(errorMessage(error), { permanent: false }));
    }
  }

  #record(delivery: Delivery, result: { ref?: string } | DeliveryError): void {
    const { journal } = this.#services;
    const { alert, channel, attempts } = delivery;
    const { relay, id: incidentId } = alert.incident;
    const at = Date.now();
    const failure = result instanceof DeliveryError ? result : undefined;
    const error = failure && redact(failure.message);
    const outcome: DeliveryRecord['outcome'] = failure ? (failure.permanent ? 'failed' : 'retrying') : 'delivered';
    journal.transaction(() => {
      if (outcome === 'retrying') journal.alerts.postpone(delivery, at + gapAfter(attempts + 1));
      else journal.alerts.finish(delivery, { delivered: !failure, ref: 'ref' in result ? result.ref : undefined });
      this.#noteFault(channel, failure, at);
      const id = `${alert.id}:${channel}`;
      const record = { id, relay, incidentId, channel, event: alert.event, at, attempts: attempts + 1, outcome, error };
      journal.history.add([{ kind: 'delivery', delivery: record }]);
    });
    const fields = { relay, incident: incidentId, channel, alert: alert.event, title: alert.title, outcome, error };
    log('delivery', fields, failure ? 'warn' : 'info');
  }

  #noteFault(channel: string, failure: DeliveryError | undefined, at: number): void {
    const { journal } = this.#services;
    const { document } = journal;
    const others = document.channelFaults.filter((fault) => fault.channel !== channel);
    if (!failure && others.length === document.channelFaults.length) return;
    const fault = failure && { channel, error: redact(failure.message), permanent: failure.permanent, at };
    document.channelFaults = fault ? [...others, fault] : others;
    document.quietUntil = document.quietUntil.filter(([name]) => name !== channel);
    if (failure?.retryAfterMs)
      document.quietUntil.push([channel, at + Math.min(failure.retryAfterMs, MAX_RETRY_AFTER)]);
    journal.saveDocument();
  }
}

function gapAfter(failures: number): number {
  return Math.min(SECOND * 2 ** (failures - 1), MAX_RETRY_GAP);
}
