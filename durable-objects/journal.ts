import type { Config } from '../src/config/schema.ts';
import { SECOND } from '../src/domain/duration.ts';
import type { ChannelFault, RelayStatus } from '../src/domain/views.ts';
import { type Push, receive, takePush } from '../src/engine/pushes.ts';
import { endTransaction, type RelayState, transactionOn } from '../src/engine/state.ts';
import { log } from '../src/log.ts';
import type { Notifier } from '../src/notify/notifier.ts';
import { type Fleet, newFleet } from '../src/policy/state.ts';
import { type Effects, historyOf, type Transaction, type World } from '../src/policy/transaction.ts';
import type { AgentRecord } from '../src/record/record.ts';
import { Meter } from './meter.ts';
import { AlertQueue } from './storage/alert-queue.ts';
import { storedBytes } from './storage/blobs.ts';
import type { Database } from './storage/database.ts';
import { HistoryQueue } from './storage/history-queue.ts';
import { PushLog } from './storage/push-log.ts';
import { readDocument, readList, writeDocument, writeList } from './storage/versions.ts';

/** The small document, rewritten on every change. Agents' memories are the large one, rewritten by ticks alone. */
export interface MonitorDocument {
  fleet: Fleet;
  cursor?: unknown;
  relayType?: string;
  /** A host has dialled in, so a relay with no url is polled through its link. */
  dialledIn?: boolean;
  /** The offers that the host has held since the last poll. Absent unless it gathers hooks. */
  offered?: string[];
  pushRound?: number;
  channelFaults: ChannelFault[];
  /** Channels, by name, that asked to be left alone until then. */
  quietUntil: [string, number][];
  modelQuietUntil?: number;
  /** For each ntfy channel, the last message read from its reply topic. */
  lastReplies?: Record<string, string>;
  lastTick?: RelayStatus['lastTick'];
  spending?: RelayStatus['spending'];
}

/** An idle object keeps its memory for about ten seconds. */
const KEPT_IN_MEMORY_MS = 8 * SECOND;

/** A relay's state and outboxes. A change and all that it calls for are stored in one transaction. Memory is a cache. */
export class Journal {
  readonly history: HistoryQueue;
  readonly alerts: AlertQueue;
  readonly meter: Meter;
  readonly #db: Database;
  readonly #pushes: PushLog;
  readonly #notifiers: (config: Config) => Notifier[];
  #document?: MonitorDocument;
  #state?: RelayState;

  constructor(db: Database, notifiers: (config: Config) => Notifier[]) {
    this.#db = db;
    this.meter = new Meter(db);
    this.#pushes = new PushLog(db);
    this.#notifiers = notifiers;
    this.history = new HistoryQueue(db);
    this.alerts = new AlertQueue(db);
  }

  get document(): MonitorDocument {
    this.#document ??= readDocument(this.#db, 'monitor') ?? { fleet: newFleet(), channelFaults: [], quietUntil: [] };
    return this.#document as MonitorDocument;
  }

  /** The state as of the last tick, with the pushes since then taken in again. */
  state(world: World): RelayState {
    if (this.#state) return this.#state;
    const memories = new Map(readList<[string, AgentRecord]>(this.#db, 'memories'));
    const state = { fleet: this.document.fleet, memories };
    for (const { at, name, push } of this.#pushes.read(this.document.pushRound)) {
      receive(transactionOn(state, { ...world, now: at }), state, name, push);
      this.meter.countLoggedPush();
    }
    this.#state = state;
    return state;
  }

  /** Logs a push instead of saving the state, which would cost far more. */
  push(world: World, name: string, push: Push): void {
    const state = this.state(world);
    this.transaction(() => {
      const tx = transactionOn(state, world);
      const { toLog, changesDialog } = takePush(tx, state, name, push, 'tracker');
      // Only a crash before the tick could lose it, and the call's result says the same.
      const canWait =
        state.fleet.wakeAt - world.now < KEPT_IN_MEMORY_MS && push.events?.every(({ kind }) => kind === 'call');
      if (!canWait) this.#pushes.add(this.document.pushRound, { at: world.now, name, push: toLog });
      if (!changesDialog) return;
      this.#queue(world, endTransaction(tx));
      this.saveDocument();
    });
  }

  /** A change between ticks, which leaves the agents' memories as they are. */
  change<Value>(world: World, change: (tx: Transaction, state: RelayState) => Value): Value {
    const state = this.state(world);
    return this.transaction(() => {
      const tx = transactionOn(state, world);
      const value = change(tx, state);
      this.#queue(world, endTransaction(tx));
      this.saveDocument();
      return value;
    });
  }

  /** A change to everything, such as a tick. What it cost is stored with it, or eviction would lose that. */
  rewrite(world: World, change: (state: RelayState) => Effects, requests = 0): Effects {
    const state = this.state(world);
    return this.transaction(() => {
      const rowsBefore = this.#db.rowsWritten;
      const effects = change(state);
      this.document.fleet = state.fleet;
      writeList(this.#db, 'memories', [...state.memories]);
      this.document.pushRound = this.#pushes.endRound(this.document.pushRound);
      this.#queue(world, effects);
      // Still to come are the document's own row and the alarm, which is billed as one.
      const rowsWritten = this.#db.rowsWritten - rowsBefore + 2;
      this.document.lastTick = { requests, rowsWritten, stateBytes: storedBytes(this.#db) };
      this.document.spending = this.meter.settle(this.document.spending, world.now);
      this.saveDocument();
      return effects;
    });
  }

  saveDocument(): void {
    writeDocument(this.#db, 'monitor', this.document);
  }

  #queue(world: World, effects: Effects): void {
    const records = historyOf(effects);
    this.history.add(records);
    this.meter.countHistory(records.length);
    const notifiers = effects.alerts.length > 0 ? this.#notifiers(world.config) : [];
    for (const alert of effects.alerts) this.alerts.add(alert, notifiers);
    logEffects(world.relay.id, effects);
  }

  /** A failed change may have left the cache half made, so the cache goes with the transaction. */
  transaction<Value>(work: () => Value): Value {
    try {
      return this.#db.transaction(work);
    } catch (error) {
      this.#document = undefined;
      this.#state = undefined;
      throw error;
    }
  }
}

function logEffects(relay: string, { decisions, incidents, actions }: Effects): void {
  for (const { incident } of incidents.values()) {
    const { id, agents, condition, state, severity, resolution } = incident;
    log('incident', { relay, id, agents: agents.slice(0, 20), condition, state, severity, resolution });
  }
  for (const decision of decisions) log('decision', { relay, ...decision });
  for (const { id, agent, type, outcome, by, text, detail } of actions.values()) {
    log('action', { relay, id, agent, type, outcome, by, text, detail }, outcome === 'failed' ? 'warn' : 'info');
  }
}
