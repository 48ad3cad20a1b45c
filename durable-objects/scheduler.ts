import { type RelayConfig, relaySchema } from '../src/config/schema.ts';
import { pollIntervalOf } from '../src/config/thresholds.ts';
import { MINUTE } from '../src/domain/duration.ts';
import { errorMessage } from '../src/domain/text.ts';
import { retire, tick } from '../src/engine/tick.ts';
import { log } from '../src/log.ts';
import { AlertDispatcher } from './dispatch/alerts.ts';
import { ConsultDispatcher } from './dispatch/consults.ts';
import type { Dispatcher, Station } from './dispatch/dispatcher.ts';
import { HistoryDispatcher } from './dispatch/history.ts';
import { JobDispatcher } from './dispatch/jobs.ts';
import type { RelayAccess } from './relay-access.ts';
import type { Database } from './storage/database.ts';

/** Deadlines that fall close together share a tick. */
const MIN_TICK_GAP_MS = 500;
const MIN_ALARM_GAP_MS = 50;
const RETRY_AFTER_ERROR_MS = 5000;
/** Cron refreshes the settings each minute, but it no longer calls a relay that has been removed. */
const OWN_REFRESH_PERIOD = 5 * MINUTE;

/** Runs the ticks, starts the outboxes' work, and keeps the object's one alarm at the earliest thing due. */
export class Scheduler {
  readonly jobs: JobDispatcher;
  readonly history: HistoryDispatcher;
  readonly #ctx: DurableObjectState;
  readonly #db: Database;
  readonly #station: Station;
  readonly #access: RelayAccess;
  readonly #consults: ConsultDispatcher;
  readonly #dispatchers: Dispatcher[];
  readonly #relayId: string;
  #ticking = false;
  #inFlight = 0;

  constructor(ctx: DurableObjectState, db: Database, station: Station, access: RelayAccess) {
    this.#ctx = ctx;
    this.#db = db;
    this.#station = station;
    this.#access = access;
    this.#relayId = ctx.id.name ?? '';
    this.jobs = new JobDispatcher(station, access);
    this.history = new HistoryDispatcher(station);
    this.#consults = new ConsultDispatcher(station);
    this.#dispatchers = [new AlertDispatcher(station), this.#consults, this.jobs, this.history];
  }

  /** Always arms again: Cloudflare gives up on an alarm that keeps throwing. */
  async onAlarm(): Promise<void> {
    this.#ticking = true;
    try {
      const configured = await this.#station.settings.relay();
      const relay = configured ?? relaySchema.parse({ id: this.#relayId });
      const world = this.#station.settings.worldOf(relay);
      this.#station.budget.renew(world.config.requestBudget);
      // Loading takes in the pushes since the last tick, which may have brought this one forward.
      const { fleet } = this.#station.journal.state(world);
      if (configured && world.now >= fleet.wakeAt) await this.#tick(configured);
      else if (!configured && fleet.lastTickAt !== undefined)
        this.#station.journal.rewrite(world, (state) => retire(state, world));
      this.#ticking = false;
      await this.carryOn();
    } catch (error) {
      log('tick_failed', { relay: this.#relayId, error: errorMessage(error) }, 'error');
      await this.#ctx.storage.setAlarm(Date.now() + RETRY_AFTER_ERROR_MS);
    } finally {
      this.#ticking = false;
    }
  }

  /** Starts whatever is due, and arms the alarm for the rest. Call it after any change. */
  async carryOn(): Promise<void> {
    const { settings, journal } = this.#station;
    const configured = await settings.relay();
    const relay = configured ?? relaySchema.parse({ id: this.#relayId });
    for (const work of this.#dispatchers.flatMap((dispatcher) => dispatcher.start(relay))) this.#follow(work);
    if (this.#ticking) return;

    const now = Date.now();
    const { wakeAt, lastTickAt } = journal.document.fleet;
    const tickAt = configured
      ? Math.max(wakeAt, (lastTickAt ?? 0) + MIN_TICK_GAP_MS)
      : lastTickAt === undefined
        ? Infinity
        : now;
    // What is due but found no room starts when running work ends, or else on a new alarm with a new budget.
    const times = this.#dispatchers
      .map((dispatcher) => dispatcher.dueAt())
      .filter((at) => at > now || this.#inFlight === 0);
    const next = Math.max(Math.min(tickAt, ...times), now + MIN_ALARM_GAP_MS);
    const armed = await this.#ctx.storage.getAlarm();
    const isLost = armed === null || armed < now - MINUTE;
    if (next < Infinity && (isLost || next < armed)) await this.#ctx.storage.setAlarm(next);
  }

  /** Whether ticks are coming on time. */
  isTicking(relay: RelayConfig): boolean {
    const { config, now } = this.#station.settings.worldOf(relay);
    const { lastTickAt = 0 } = this.#station.journal.document.fleet;
    return now - lastTickAt <= 2 * pollIntervalOf(config, relay) + MINUTE;
  }

  async #tick(relay: RelayConfig): Promise<void> {
    const { settings, journal, budget } = this.#station;
    const { seen, poll } = await this.#access.poll(relay);
    const world = settings.worldOf(relay);
    const rowsBefore = this.#db.rowsWritten;
    const period = (at = world.now): number => Math.floor(at / OWN_REFRESH_PERIOD);
    if (period(journal.document.fleet.lastTickAt) !== period()) this.#follow(settings.refresh());
    const effects = journal.rewrite(world, (state) => {
      if (poll) Object.assign(journal.document, { cursor: poll.cursor, relayType: poll.type });
      return tick(state, seen, world);
    });
    this.#consults.add(effects.consults);
    // Setting the alarm is billed as a row too.
    const rowsWritten = this.#db.rowsWritten - rowsBefore + 1;
    const stateBytes = journal.sizes.monitor + journal.sizes.memories;
    journal.document.lastTick = { requests: budget.spent, rowsWritten, stateBytes };
    if ('error' in seen) log('poll_failed', { relay: relay.id, error: seen.error }, 'warn');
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
