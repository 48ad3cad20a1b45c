import { type RelayConfig, relaySchema } from '../src/config/schema.ts';
import { pollIntervalOf } from '../src/config/thresholds.ts';
import { isTickOverdue } from '../src/domain/clock.ts';
import { MINUTE } from '../src/domain/duration.ts';
import { redact } from '../src/domain/redact.ts';
import { errorMessage, hash } from '../src/domain/text.ts';
import { offersIn } from '../src/engine/offers.ts';
import type { RelayState } from '../src/engine/state.ts';
import { retire, tick } from '../src/engine/tick.ts';
import { log } from '../src/log.ts';
import type { Effects, World } from '../src/policy/transaction.ts';
import { AlertDispatcher } from './dispatch/alerts.ts';
import { ConsultDispatcher } from './dispatch/consults.ts';
import type { Dispatcher, Services } from './dispatch/dispatcher.ts';
import { HistoryDispatcher } from './dispatch/history.ts';
import { JobDispatcher } from './dispatch/jobs.ts';
import { ReplyDispatcher } from './dispatch/replies.ts';
import type { RelayAccess } from './relay-access.ts';

/** Deadlines that fall close together share a tick. */
const MIN_TICK_GAP_MS = 500;
const MIN_ALARM_GAP_MS = 50;
/** What fails a tick is seldom cured sooner, and every try is billed. */
const REST_AFTER_ERROR_MS = 30_000;
/** Cron refreshes the settings each minute, but it no longer calls a relay that has been removed. */
const OWN_REFRESH_PERIOD = 5 * MINUTE;

/** Runs the ticks, starts the outboxes' work, and keeps the object's one alarm at the earliest thing due. */
export class Scheduler {
  readonly jobs: JobDispatcher;
  readonly history: HistoryDispatcher;
  readonly #ctx: DurableObjectState;
  readonly #services: Services;
  readonly #access: RelayAccess;
  readonly #consults: ConsultDispatcher;
  readonly #dispatchers: Dispatcher[];
  readonly #relayId: string;
  #ticking = false;
  #inFlight = 0;
  #restUntil = 0;
  #hasNews = false;
  readonly #serveHooks: (world: World) => void;

  constructor(ctx: DurableObjectState, services: Services, access: RelayAccess, serveHooks: (world: World) => void) {
    this.#serveHooks = serveHooks;
    this.#ctx = ctx;
    this.#services = services;
    this.#access = access;
    this.#relayId = ctx.id.name ?? '';
    this.jobs = new JobDispatcher(services, access, () => this.#follow(Promise.resolve()));
    this.history = new HistoryDispatcher(services);
    this.#consults = new ConsultDispatcher(services, access);
    this.#dispatchers = [
      new AlertDispatcher(services),
      this.#consults,
      this.jobs,
      this.history,
      new ReplyDispatcher(services),
    ];
  }

  /** Always arms again: Cloudflare gives up on an alarm that keeps throwing. */
  async onAlarm(): Promise<void> {
    const rest = (error: unknown): void => {
      log('tick_failed', { relay: this.#relayId, error: errorMessage(error) }, 'error');
      this.#restUntil = Date.now() + REST_AFTER_ERROR_MS;
    };
    this.#ticking = true;
    await this.#tickIfDue().catch(rest);
    this.#ticking = false;
    // The outboxes go on emptying even while ticks fail.
    await this.carryOn().catch((error: unknown) => {
      if (this.#restUntil <= Date.now()) rest(error);
      return this.#ctx.storage.setAlarm(this.#restUntil);
    });
  }

  /** Starts whatever is due, and arms the alarm for the rest. Call it after any change. */
  async carryOn(): Promise<void> {
    const { settings, budget } = this.#services;
    const configured = await settings.relay();
    const relay = configured ?? relaySchema.parse({ id: this.#relayId });
    this.#serveHooks(settings.worldOf(relay));
    for (const work of this.#dispatchers.flatMap((dispatcher) => dispatcher.start(relay))) this.#follow(work);
    if (this.#ticking) return;

    const now = Date.now();
    // What is due but found no room starts on a new alarm, which has a new budget, or else when running work ends.
    const alarmHelps = budget.spent > 0 || this.#inFlight === 0;
    const times = this.#dispatchers.map((dispatcher) => dispatcher.dueAt()).filter((at) => at > now || alarmHelps);
    const next = Math.max(Math.min(this.#tickAt(configured), ...times), now + MIN_ALARM_GAP_MS);
    const armed = await this.#ctx.storage.getAlarm();
    const isLost = armed === null || armed < now - MINUTE;
    if (next < Infinity && (isLost || next < armed)) await this.#ctx.storage.setAlarm(next);
  }

  /** A poll under way may have begun too soon to see the news, so another follows it. */
  pollNow(): Promise<void> {
    this.#hasNews = true;
    return this.carryOn();
  }

  /** Whether ticks are coming on time. */
  isTicking(relay: RelayConfig): boolean {
    const { config, now } = this.#services.settings.worldOf(relay);
    const { lastTickAt = 0 } = this.#services.journal.document.fleet;
    return !isTickOverdue(lastTickAt, pollIntervalOf(config, relay), now);
  }

  /** A relay that is no longer configured has one more tick, to close its books. */
  #tickAt(configured: RelayConfig | undefined): number {
    const { fleet, offered } = this.#services.journal.document;
    const { lastTickAt } = fleet;
    // A host learns of a new offer, or of one that was called off, only from a poll.
    const offersChanged = offered && String(offered) !== String(offersIn(fleet, Date.now()).map(({ id }) => id));
    const wakeAt = this.#hasNews || offersChanged ? 0 : fleet.wakeAt;
    if (configured) return Math.max(wakeAt, (lastTickAt ?? 0) + MIN_TICK_GAP_MS, this.#restUntil);
    return lastTickAt === undefined ? Infinity : this.#restUntil;
  }

  async #tickIfDue(): Promise<void> {
    const { settings, journal, budget } = this.#services;
    const configured = await settings.relay();
    const world = settings.worldOf(configured ?? relaySchema.parse({ id: this.#relayId }));
    budget.renew(world.config.requestBudget);
    // Loading takes in the pushes since the last tick, which may have brought this one forward.
    journal.state(world);
    if (world.now < this.#tickAt(configured)) return;
    if (configured) await this.#tick(configured);
    else journal.rewrite(world, (state) => retire(state, world));
  }

  async #tick(relay: RelayConfig): Promise<void> {
    const { settings, journal, budget } = this.#services;
    this.#hasNews = false;
    const { seen, poll, offered } = await this.#access.poll(relay);
    const world = settings.worldOf(relay);
    if ('error' in seen && seen.error !== journal.document.fleet.outage?.error) {
      log('poll_failed', { relay: relay.id, error: seen.error }, 'warn');
    }
    const period = (at = world.now): number => Math.floor(at / OWN_REFRESH_PERIOD);
    if (period(journal.document.fleet.lastTickAt) !== period()) this.#follow(settings.refresh());
    const change = (state: RelayState): Effects => {
      if (poll) Object.assign(journal.document, { cursor: poll.cursor, relayType: poll.type });
      journal.document.offered = offered;
      const isFirst = state.fleet.lastTickAt === undefined;
      const effects = tick(state, seen, world);
      if (isFirst) state.fleet.wakeAt = Math.min(state.fleet.wakeAt, secondPollAt(world));
      return effects;
    };
    try {
      this.#consults.add(journal.rewrite(world, change, budget.spent).consults);
    } catch (cause) {
      // The same reply may fail every tick, leaving the agents unwatched. As a failed poll, it reaches a person.
      const error = `The tracker could not take in the relay's reply: ${redact(errorMessage(cause))}`;
      journal.document.offered = undefined;
      journal.rewrite(world, (state) => tick(state, { error, polledAt: seen.polledAt }, world), budget.spent);
      log('tick_failed', { relay: relay.id, error }, 'error');
    }
  }

  #follow(work: Promise<void>): void {
    this.#inFlight++;
    const followed = work
      .finally(() => this.#inFlight--)
      .then(() => this.carryOn())
      .catch((error: unknown) => log('dispatch_failed', { relay: this.#relayId, error: errorMessage(error) }, 'error'));
    this.#ctx.waitUntil(followed);
  }
}

/** Cron starts all relays at once. Each then takes its own place in the interval, so that they do not poll in step. */
function secondPollAt({ config, relay, now }: World): number {
  const interval = pollIntervalOf(config, relay);
  return now + interval - (hash(relay.id) % interval);
}
