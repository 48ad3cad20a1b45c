import type { Observation } from '../../../src/domain/observation.ts';
import { RelayError } from '../../../src/relays/client.ts';
import { SimAgent } from './sim-agent.ts';

/** A plain program behind a plain monitoring server: no screen, no run id, and one log across all its runs. */
export class SimProgram extends SimAgent {
  log = ['starting up'];
  hasMessageRoute = true;
  logIsReadable = true;
  override can = { type: false, message: true, stop: true, start: true, resume: false };
  override onMessage = () => {};
  #batches = 0;

  say(...lines: string[]) {
    this.log = [...this.log, ...lines].slice(-100);
    return this;
  }

  override advance() {
    const letters = (this.#batches++).toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
    return this.say(`imported the orders of shop_${letters}`);
  }

  override stall() {
    return this.advance().does(undefined);
  }

  override finish() {
    return this.stall().say('Task complete');
  }

  override loop() {
    return this.does(() => this.say('reading the file src/cart.js'));
  }

  override errorLoop() {
    return this.does(() => this.say('Error: connect ECONNREFUSED db:5432'));
  }

  override type(text: string) {
    if (!this.hasMessageRoute) throw new RelayError('unsupported', 'The relay has no route for messages');
    super.type(text);
  }

  override observe(): Observation {
    const { name, process, can } = this;
    if (process !== 'running') return { name, process, can };
    return { name, process, can, ...(this.logIsReadable ? { logTail: this.log } : { unread: true }) };
  }
}
