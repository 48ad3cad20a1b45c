import { SimAgent } from '../../support/timeline/sim-agent.ts';
import type { Dice } from './dice.ts';

export const TASK = 'Round the cart totals';
export type Plot = 'healthy' | 'forgetful' | 'looping' | 'crashing' | 'asking';

const HEALTHY_AGENTS = 4;
const READS_BEFORE_TROUBLE = 2;
const READS_TO_RECOVER = 6;
/** How long after an alert a person steps in. The tracker must put the other plots right by itself. */
const PERSON_ARRIVES_MS = { asking: 0, forgetful: 10_000 };

/** An agent that goes wrong once, so that it never needs a second restart. It takes a step each time it is read. */
export class Actor extends SimAgent {
  readonly plot: Plot;
  stage: 'fine' | 'troubled' | 'recovered' = 'fine';
  /** Reads in this stage. */
  reads = 0;
  /** Everything that reached it from the tracker. */
  readonly orders: { order: string; text?: string; stage: string }[] = [];
  alertedAt?: number;
  rescued = false;

  constructor(name: string, plot: Plot) {
    super(name, TASK);
    this.plot = plot;
    this.work();
    this.onStart = () => this.#recover();
    this.onMessage = () => void (plot === 'forgetful' && this.#recover());
  }

  note(order: string, text?: string) {
    this.orders.push({ order, text, stage: this.stage });
  }

  step() {
    this.behaviour?.(this);
    if (++this.reads <= READS_BEFORE_TROUBLE || this.stage !== 'fine' || this.plot === 'healthy') return;
    this.stage = 'troubled';
    if (this.plot === 'forgetful') this.stall();
    else if (this.plot === 'looping') this.loop();
    else if (this.plot === 'asking') this.askPermission();
    else this.process = 'exited';
  }

  rescue() {
    Object.assign(this, { rescued: true, dialog: undefined, input: '' });
    this.#recover();
  }

  #recover() {
    this.work();
    if (this.stage === 'troubled') Object.assign(this, { stage: 'recovered', reads: 0 });
  }

  get isOver() {
    return this.stage === 'recovered' && this.reads >= READS_TO_RECOVER;
  }
}

/** One relay's agents: some that always work, and a stream of newcomers who go wrong. */
export class Team {
  readonly relay: string;
  readonly actors: Actor[] = [];
  onJoin: (actor: Actor) => void = () => {};
  onOver: (actor: Actor) => void = () => {};
  readonly #plots: Plot[];
  readonly #atOnce: number;
  #onStage: Actor[] = [];
  #turn: number;

  constructor(relay: string, plots: Plot[], atOnce: number, dice: Dice) {
    this.relay = relay;
    this.#plots = plots;
    this.#atOnce = atOnce;
    this.#turn = dice.between(0, plots.length);
    for (let count = 0; count < HEALTHY_AGENTS; count++) this.#add('healthy');
  }

  named(name: string) {
    return this.actors.find((actor) => actor.name === name);
  }

  /** Only a poll reads a healthy agent. */
  get polls() {
    return Math.max(...this.actors.slice(0, HEALTHY_AGENTS).map(({ reads }) => reads));
  }

  get unfinished() {
    return this.#onStage;
  }

  /** The people: they come when alerted, and add agents while `hiring`. */
  tend(hiring: boolean) {
    for (const actor of this.#onStage) {
      const wait = actor.process === 'running' ? (PERSON_ARRIVES_MS[actor.plot] ?? Infinity) : Infinity;
      if (actor.stage === 'troubled' && Date.now() >= (actor.alertedAt ?? Infinity) + wait) actor.rescue();
      if (actor.isOver) this.onOver(actor);
    }
    this.#onStage = this.#onStage.filter((actor) => !actor.isOver);
    if (hiring && this.#onStage.length < this.#atOnce) {
      this.#onStage.push(this.#add(this.#plots[this.#turn++ % this.#plots.length]));
    }
  }

  #add(plot: Plot) {
    const actor = new Actor(`${this.relay}-${plot}-${this.actors.length}`, plot);
    this.actors.push(actor);
    this.onJoin(actor);
    return actor;
  }
}
