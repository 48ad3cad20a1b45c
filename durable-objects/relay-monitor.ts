import { DurableObject } from 'cloudflare:workers';
import type { RelayConfig } from '../src/config/schema.ts';
import { pollIntervalOf } from '../src/config/thresholds.ts';
import { within } from '../src/deadline.ts';
import type { Incident } from '../src/domain/incident.ts';
import type { AgentDetail, Lesson, RelayStatus } from '../src/domain/views.ts';
import { commandAgent } from '../src/engine/commands.ts';
import { isFull, makeRoom, spareSession } from '../src/engine/forgetting.ts';
import { collectMessage, collectorOf, nameFor } from '../src/engine/pushes.ts';
import { agentNamed, type RelayState, transactionOn } from '../src/engine/state.ts';
import { detailOf, lessonsOf, summaryOf } from '../src/engine/views.ts';
import type { Env } from '../src/env.ts';
import { createNotifiers, enabledChannels } from '../src/notify/index.ts';
import type {
  AgentCommand,
  CommandReceipt,
  Monitor,
  Push,
  PushReceipt,
  Refusal,
  Result,
} from '../src/operations/monitor.ts';
import { holdIn } from '../src/operations/monitor.ts';
import { closeIncident } from '../src/policy/commands.ts';
import { acknowledgeIncident, incidentById } from '../src/policy/incidents/incidents.ts';
import { actionById } from '../src/policy/jobs/queue.ts';
import type { OpenIncident } from '../src/policy/state.ts';
import { type Transaction, thresholdsOf, type World } from '../src/policy/transaction.ts';
import { newsFrameSchema, readFrame } from '../src/relays/monitoring/frames.ts';
import { Answers } from './answers.ts';
import type { Services } from './dispatch/dispatcher.ts';
import { HeldHooks } from './held-hooks.ts';
import { HostLink } from './host-link.ts';
import { Journal } from './journal.ts';
import { PushLimits } from './push-limits.ts';
import { RelayAccess } from './relay-access.ts';
import { RequestBudget } from './request-budget.ts';
import { Scheduler } from './scheduler.ts';
import { Settings } from './settings.ts';
import { Database } from './storage/database.ts';

/** How long a person's command is waited on, before it is reported as still queued. */
const COMMAND_WAIT_MS = 15_000;
const HISTORY_WAIT_MS = 1500;

const ok = <Value>(value: Value): Result<Value> => ({ ok: true, value });
const refuse = (code: Refusal['code'], message: string): Refusal => ({ ok: false, code, message });

/** One relay's watcher. It is named by the relay's id. */
export class RelayMonitor extends DurableObject<Env> implements Monitor {
  readonly #services: Services;
  readonly #link = new HostLink(this.ctx);
  readonly #hooks = new HeldHooks(this.ctx);
  readonly #answers: Answers;
  readonly #limits = new PushLimits();
  readonly #access: RelayAccess;
  readonly #scheduler: Scheduler;

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    const db = new Database(ctx.storage);
    const journal = new Journal(db, (config) => createNotifiers(config, env));
    this.#services = { env, journal, settings: new Settings(env, db, ctx.id.name ?? ''), budget: new RequestBudget() };
    this.#access = new RelayAccess(this.#services, this.#link);
    this.#answers = new Answers(this.#services, this.#access, this.#hooks);
    this.#scheduler = new Scheduler(ctx, this.#services, this.#access, (world) => this.#answers.serveHooks(world));
  }

  override alarm(): Promise<void> {
    return this.#scheduler.onAlarm();
  }

  async wake(origin?: string): Promise<{ ticking: boolean }> {
    const { settings, journal } = this.#services;
    await settings.refresh(origin);
    const relay = await settings.relay();
    if (relay) {
      // A shorter interval applies at once, not after the old one has run out.
      const { fleet } = journal.document;
      const pollAt = (fleet.lastTickAt ?? 0) + pollIntervalOf(settings.worldOf(relay).config, relay);
      fleet.wakeAt = Math.min(fleet.wakeAt, pollAt);
    }
    await this.#scheduler.carryOn();
    return { ticking: relay !== undefined && this.#scheduler.isTicking(relay) };
  }

  status(): Promise<Result<RelayStatus>> {
    return this.#withRelay((world, { fleet }) => {
      const { relay, config } = world;
      const { document, alerts, history } = this.#services.journal;
      const polled = this.#access.isPolled(relay);
      const channels = enabledChannels(config).map(({ name }) => name);
      return ok({
        id: relay.id,
        name: relay.name ?? relay.id,
        type: polled ? (document.relayType ?? relay.type ?? 'unknown') : 'push',
        mode: thresholdsOf(world).mode,
        reachable: !polled || fleet.reachableSince !== undefined,
        error: fleet.outage?.error,
        lastTickAt: fleet.lastTickAt,
        pollIntervalMs: pollIntervalOf(config, relay),
        agents: fleet.agents.map((agent) => summaryOf(world, agent)),
        incidents: fleet.incidents.map(({ incident }) => incident),
        channelFaults: document.channelFaults.filter(({ channel }) => channels.includes(channel)),
        outbox: alerts.size + history.size + fleet.agents.reduce((count, { jobs }) => count + jobs.length, 0),
        lastTick: document.lastTick,
        spending: document.spending,
      });
    });
  }

  agent(name: string): Promise<Result<AgentDetail>> {
    return this.#withRelay((world, state) => {
      const agent = agentNamed(state, name);
      return agent ? ok(detailOf(state, world, agent)) : noAgent(world.relay, name);
    });
  }

  lessons(): Promise<Result<{ lessons: Lesson[]; markdown: string }>> {
    return this.#withRelay((world, state) => ok(lessonsOf(state, world)));
  }

  command(name: string, command: AgentCommand, by: string): Promise<Result<CommandReceipt>> {
    return this.#withRelay(async (world) => {
      const { journal, budget } = this.#services;
      const result =
        command.type === 'answer'
          ? await this.#answers.answer(world, name, command, by)
          : journal.change(world, (tx, state) =>
              commandAgent(tx, state, name, command, by, journal.document.relayType),
            );
      if (!result) return noAgent(world.relay, name);
      if ('invalid' in result) return refuse('bad_request', result.invalid);
      if ('refused' in result) return refuse('conflict', result.refused);
      // A call from outside is an invocation of its own, with its own allowance of requests.
      budget.renew(world.config.requestBudget);
      await this.#scheduler.carryOn();
      await settled(COMMAND_WAIT_MS, this.#scheduler.jobs.runningFor(name));
      await this.#flush();
      const agent = agentNamed(journal.state(world), name);
      return ok({ ...result, action: (agent && actionById(agent, result.action.id)) ?? result.action });
    });
  }

  acknowledge(incidentId: string, by: string): Promise<Result<Incident>> {
    return this.#onIncident(incidentId, (tx, open) => acknowledgeIncident(tx, open, by));
  }

  close(incidentId: string, by: string): Promise<Result<Incident>> {
    return this.#onIncident(incidentId, (tx, open) => closeIncident(tx, open, by));
  }

  push(push: Push): Promise<Result<PushReceipt>> {
    return this.#withRelay(async (world, state) => {
      const { journal } = this.#services;
      const name = nameFor(state, push);
      if (!agentNamed(state, name) && isFull(state.fleet) && spareSession(transactionOn(state, world))) {
        journal.change(world, (tx) => makeRoom(tx, state));
      }
      const refusal = this.#limits.refuse(name, state.fleet.agents, world.now);
      if (refusal) return refuse('too_many', refusal);
      journal.push(world, name, push);
      const agent = collectorOf(state, name, push);
      const message = agent && journal.change(world, (tx) => collectMessage(tx, agent));
      await this.#scheduler.carryOn();
      const isWaiting = !push.canReply && collectorOf(state, name, { ...push, canReply: true }) !== undefined;
      return ok({ agent: name, message, hasMessage: isWaiting || undefined });
    });
  }

  pollNow(): Promise<void> {
    return this.#scheduler.pollNow();
  }

  override async fetch(request: Request): Promise<Response> {
    const hold = holdIn(request);
    if (hold) {
      const held = await this.#withRelay((world) => ok(this.#answers.hold(world, hold)));
      await this.#scheduler.carryOn();
      return held.ok ? held.value : new Response(null, { status: 404 });
    }
    const response = this.#link.accept(request);
    if (!response.webSocket) return response;
    const { journal } = this.#services;
    journal.document.dialledIn = true;
    journal.document.fleet.wakeAt = Date.now();
    journal.saveDocument();
    await this.wake();
    return response;
  }

  override async webSocketMessage(socket: WebSocket, data: string | ArrayBuffer): Promise<void> {
    const frame = typeof data === 'string' && data.startsWith('{"news"') ? readFrame(newsFrameSchema, data) : undefined;
    if (!frame) return this.#link.onMessage(socket, data);
    const { opened } = frame.news;
    if (opened) await this.#withRelay((world) => ok(this.#answers.showEarly(world, opened)));
    await this.pollNow();
  }

  override async webSocketClose(socket: WebSocket): Promise<void> {
    if (!this.#hooks.owns(socket)) return this.#link.onClose(socket);
    const held = this.#hooks.onClose(socket);
    await this.#withRelay((world) => ok(this.#answers.onClose(world, held)));
    await this.#scheduler.carryOn();
  }

  override webSocketError(socket: WebSocket): Promise<void> {
    return this.webSocketClose(socket);
  }

  #onIncident(incidentId: string, change: (tx: Transaction, open: OpenIncident) => void): Promise<Result<Incident>> {
    return this.#withRelay(async (world) => {
      const incident = this.#services.journal.change(world, (tx) => {
        const open = incidentById(tx, incidentId);
        if (open) change(tx, open);
        return open?.incident;
      });
      if (!incident) return refuse('not_found', `No incident ${incidentId} is open on ${world.relay.id}.`);
      await this.#flush();
      return ok(incident);
    });
  }

  /** Whoever made a change is likely to read history next. */
  async #flush(): Promise<void> {
    await this.#scheduler.carryOn();
    await settled(HISTORY_WAIT_MS, this.#scheduler.history.writing);
  }

  async #withRelay<Value>(
    work: (world: World, state: RelayState) => Result<Value> | Promise<Result<Value>>,
  ): Promise<Result<Value>> {
    const { settings, journal } = this.#services;
    journal.meter.countRequest();
    // The first call may come before cron's, and a relay added through the API is known only once read from D1.
    if (journal.document.fleet.lastTickAt === undefined) await this.wake();
    const relay = await settings.relay();
    if (!relay) return refuse('not_found', `There is no relay "${this.ctx.id.name}".`);
    const world = settings.worldOf(relay);
    return work(world, journal.state(world));
  }
}

function noAgent(relay: RelayConfig, name: string): Refusal {
  return refuse('not_found', `Relay ${relay.id} has no agent "${name}".`);
}

/** Waits a while for work whose outcome is recorded elsewhere. */
async function settled(ms: number, work: Promise<void> | undefined): Promise<void> {
  if (work) await within(ms, 'The work', work).catch(() => undefined);
}
