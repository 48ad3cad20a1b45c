import { perform } from '../../../src/acting/perform.ts';
import { parseDuration } from '../../../src/config/duration.ts';
import { configSchema } from '../../../src/config/schema.ts';
import type { Alert } from '../../../src/domain/alert.ts';
import { formatDuration } from '../../../src/domain/duration.ts';
import type { ActionRecord, Span } from '../../../src/domain/history.ts';
import type { Incident, IncidentContext, Silence } from '../../../src/domain/incident.ts';
import type { Observation } from '../../../src/domain/observation.ts';
import { assessWithoutRecording } from '../../../src/engine/absorb.ts';
import { commandAgent } from '../../../src/engine/commands.ts';
import { collectMessage, collectorOf, nameFor, type Push, receive } from '../../../src/engine/pushes.ts';
import { agentNamed, endTransaction, newRelayState, transactionOn } from '../../../src/engine/state.ts';
import { tick } from '../../../src/engine/tick.ts';
import { detailOf } from '../../../src/engine/views.ts';
import type { AgentCommand } from '../../../src/policy/commands.ts';
import { FOUND_RUNNING } from '../../../src/policy/jobs/job.ts';
import { beginPhase, finishJob, wasSeenStarted } from '../../../src/policy/jobs/outcomes.ts';
import { actionById } from '../../../src/policy/jobs/queue.ts';
import type { Consult, Effects, Transaction } from '../../../src/policy/transaction.ts';
import { type RelayClient, RelayError } from '../../../src/relays/client.ts';
import { SimAgent } from './sim-agent.ts';
import { SimProgram } from './sim-program.ts';

export const START = Date.UTC(2026, 0, 5, 9);
export const TASK = 'Round the cart totals to cents';

export function ms(duration: string) {
  const parsed = parseDuration(duration);
  if ('error' in parsed) throw new Error(parsed.error);
  return parsed.ms;
}

/** Thrown by `intercept` to kill the tracker in the middle of a job. */
export class Crash extends Error {}

/** The real core and the real typing sequence, on a virtual clock, over simulated agents. */
export class Timeline {
  now = START;
  state = newRelayState();
  agents: SimAgent[] = [];
  silences: Silence[] = [];
  /** Why the relay cannot be reached, while it cannot. */
  outage: string | undefined;
  /** Called before and after each request of a job. */
  intercept: ((request: string, when: 'before' | 'after', agent: SimAgent) => void) | undefined;
  launchesCarryMessages = true;
  judge: string | undefined;
  spans = new Map<string, Span>();
  alerts: Alert[] = [];
  consults: Consult[] = [];
  history: Effects['records'] = [];
  actions = new Map<string, ActionRecord>();
  incidents = new Map<string, Incident>();
  contexts = new Map<string, IncidentContext>();
  config;

  constructor(settings: object = {}, relay: object = {}) {
    this.config = configSchema.parse({ ...settings, relayServers: [{ id: 'main', ...relay }] });
  }

  get world() {
    return { now: this.now, config: this.config, relay: this.config.relayServers[0], silences: this.silences };
  }

  get elapsed() {
    return this.now - START;
  }

  add(name: string, task: string | null = TASK) {
    return this.#enlist(new SimAgent(name, task ?? undefined));
  }

  addProgram(name: string) {
    return this.#enlist(new SimProgram(name, TASK));
  }

  #enlist<Agent extends SimAgent>(agent: Agent) {
    if (agent.task) agent.extra = { task: agent.task };
    this.agents.push(agent);
    return agent;
  }

  /** Runs every tick and job up to this long after the start. */
  async until(time: string | number) {
    const end = START + (typeof time === 'string' ? ms(time) : time);
    for (;;) {
      const { fleet } = this.state;
      const jobTimes = fleet.outage ? [] : fleet.agents.map((agent) => this.#head(agent.name)?.notBefore ?? Infinity);
      const tickAt = Math.max(fleet.wakeAt, (fleet.lastTickAt ?? 0) + 500, this.now);
      const next = Math.min(tickAt, Math.max(Math.min(...jobTimes), this.now));
      if (next > end) break;
      this.now = next;
      if (next === tickAt) this.tick();
      if (!this.state.fleet.outage) for (const { name } of this.state.fleet.agents) await this.#work(name);
    }
    this.now = end;
    return this;
  }

  /** What was done to agents and said to people, as "5m remind Alice" and "10m trigger idle". */
  get story() {
    const at = (time: number) => formatDuration(time - START);
    const done = [...this.actions.values()].filter(({ type, outcome }) => type !== 'escalate' && outcome !== 'skipped');
    return [
      ...done.map((action) => ({ at: action.at, text: `${at(action.at)} ${action.type} ${action.agent}` })),
      ...this.alerts.map((alert) => ({
        at: alert.at,
        text: `${at(alert.at)} ${alert.event} ${alert.incident.condition}`,
      })),
    ]
      .sort((a, b) => a.at - b.at)
      .map(({ text }) => text);
  }

  /** The story without its times. */
  get steps() {
    return this.story.map((line) => line.replace(/^(\d+\w )+/, ''));
  }

  get skipped() {
    return [...this.actions.values()]
      .filter(({ outcome }) => outcome === 'skipped')
      .map(({ type, detail }) => `${type}: ${detail}`);
  }

  detail(name: string) {
    return detailOf(this.state, this.world, agentNamed(this.state, name));
  }

  change<Value>(change: (tx: Transaction) => Value) {
    const tx = transactionOn(this.state, this.world);
    const value = change(tx);
    this.#keep(endTransaction(tx));
    return value;
  }

  command(name: string, command: AgentCommand) {
    return this.change((tx) => commandAgent(tx, this.state, name, command, 'operator', 'agent-relay'));
  }

  /** Returns the message that rides on the reply, if one does. */
  push(push: Push) {
    const name = nameFor(this.state, push);
    return this.change((tx) => {
      receive(tx, this.state, name, push);
      const agent = collectorOf(this.state, name, push);
      return agent && collectMessage(tx, agent);
    });
  }

  #keep({ actions, incidents, alerts, consults, records }: Effects) {
    this.history.push(...records);
    for (const record of records) {
      if (record.kind === 'span') this.spans.set(`${record.span.agent} ${record.span.from}`, record.span);
    }
    for (const [id, action] of actions) this.actions.set(id, structuredClone(action));
    for (const [id, { incident, context }] of incidents) {
      this.incidents.set(id, structuredClone(incident));
      if (context) this.contexts.set(id, structuredClone(context));
    }
    this.alerts.push(...alerts);
    this.consults.push(...consults);
  }

  tick() {
    const agents = this.agents.flatMap((agent): Observation[] => {
      if (this.outage) return [];
      if (agent.process === 'running') agent.behaviour?.(agent);
      else if (agent.process === 'exited' && !agent.extra.events) return [];
      const observation = { ...agent.observe(), personAttached: agent.seenByPolls && agent.person, ...agent.extra };
      agent.extra = {};
      if (agent.process === 'released') agent.process = 'exited';
      return [observation];
    });
    this.#keep(tick(this.state, this.outage ? { error: this.outage } : { agents, judge: this.judge }, this.world));
    // As after an eviction, only what survives being stored is kept.
    const [fleet, memories] = JSON.parse(JSON.stringify([this.state.fleet, [...this.state.memories]]));
    this.state = { fleet, memories: new Map(memories) };
  }

  #head(name: string) {
    return agentNamed(this.state, name)?.jobs.find(({ notBefore }) => notBefore !== null);
  }

  async #work(name: string) {
    const agent = agentNamed(this.state, name);
    const job = this.#head(name);
    if (!job || job.notBefore > this.now) return;
    let crashed = false;
    const context = {
      agent: name,
      client: this.#client(() => {
        crashed = true;
      }),
      assess: (observation) =>
        assessWithoutRecording(transactionOn(this.state, this.world), this.state, agent, observation),
      checkpoint: async (phase) => beginPhase(agent, job, phase),
      sleep: async () => {},
    };
    const result = wasSeenStarted(agent, job)
      ? FOUND_RUNNING
      : await perform(context, job, actionById(agent, job.actionId), agent.can.type);
    if (!crashed) this.change((tx) => finishJob(tx, agent, job, result));
  }

  #client(onCrash: () => void): RelayClient {
    const request =
      (kind: string, work: (agent: SimAgent, argument) => unknown) =>
      async (name: string, argument?): Promise<never> => {
        const agent = this.agents.find((known) => known.name === name);
        try {
          if (this.outage) throw new RelayError('network', this.outage);
          this.intercept?.(kind, 'before', agent);
          const result = work(agent, argument);
          this.intercept?.(kind, 'after', agent);
          return result as never;
        } catch (error) {
          if (error instanceof Crash) onCrash();
          throw error;
        }
      };
    return {
      poll: () => Promise.reject(new Error('jobs do not poll')),
      look: request('look', (agent) => ({ ...agent.observe(), personAttached: agent.person })),
      type: request('type', (agent, text) => agent.type(text)),
      press: request('press', (agent, key) => agent.press(key)),
      message: request('message', (agent, text) => {
        agent.type(text);
        agent.press('enter');
      }),
      stop: request('stop', (agent) => {
        agent.process = 'released';
      }),
      start: request('start', (agent, launch) => {
        agent.start(this.launchesCarryMessages ? launch : {});
        return { messageCarried: this.launchesCarryMessages };
      }),
    };
  }
}
