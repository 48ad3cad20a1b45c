import type { ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { type Received, startServer } from '../../support/loopback.ts';
import { diceFor } from './dice.ts';

const KINDS = ['error', 'reset', 'hang', 'garbage', '50 MB', 'flap'] as const;
export type Kind = (typeof KINDS)[number];

export const GARBAGE = [
  '',
  'null',
  '[7]',
  '{"agents":[{"name":',
  '{"agents":7}',
  '<html>Gateway</html>',
  '\0\xff\x1b[2J',
];
const MEGABYTE = Buffer.alloc(1024 * 1024, 'x');
const LONGEST_BURST = 3;

/** Decides which requests go wrong, and counts each fault at the moment the tracker meets it. */
export class Storm {
  raging = true;
  readonly seed: number;
  readonly met: Record<string, Record<string, number>> = {};
  /** Told of each moment at which a crash would be awkward. */
  onMoment: (moment: string) => void = () => {};
  readonly #hanging = new Set<ServerResponse>();

  constructor(seed: number) {
    this.seed = seed;
  }

  get total() {
    return Object.values(this.met)
      .flatMap(Object.values)
      .reduce((sum, count) => sum + count, 0);
  }

  count(target: string, kind: string) {
    this.met[target] ??= {};
    this.met[target][kind] = (this.met[target][kind] ?? 0) + 1;
  }

  calm() {
    this.raging = false;
    for (const response of this.#hanging) response.destroy();
  }

  /** Faults come in bursts. Each kind takes its turn, so that even a short run meets them all. */
  weather(target: string, name: string) {
    const dice = diceFor(this.seed, name);
    let turn = dice.between(0, KINDS.length);
    let burst: (Kind | undefined)[] = [];
    return (odds: number) => {
      if (!this.raging) return undefined;
      if (burst.length === 0 && dice.chance(odds)) {
        const kind = KINDS[turn++ % KINDS.length];
        const length = kind === 'hang' || kind === '50 MB' ? 1 : dice.between(1, LONGEST_BURST);
        burst = kind === 'flap' ? [kind, undefined, kind, undefined, kind] : Array(length).fill(kind);
      }
      const kind = burst.shift();
      if (!kind) return undefined;
      this.count(target, kind);
      // The caller cannot tell a request that was lost from one that was carried out and whose reply was lost.
      return { kind, carriedOut: dice.chance(0.5), dice };
    };
  }

  /** A server on loopback that answers as `handle` does, unless a fault strikes. `oddsFor` is the chance of a burst. */
  serve(target: string, name: string, oddsFor: (request: Received) => number, handle: (request: Received) => unknown) {
    const next = this.weather(target, name);
    return startServer(async (request, response) => {
      const fault = next(oddsFor(request));
      if (!fault) return handle(request);
      const { kind, carriedOut, dice } = fault;
      if (kind === 'flap' || (kind === 'error' && !carriedOut)) {
        const status = target === 'relays' ? 503 : dice.pick([429, 503]);
        return new Response('Busy', { status, headers: { 'Retry-After': '1' } });
      }
      if (carriedOut) await handle(request);
      if (kind === 'error') return new Response('Internal error', { status: 500 });
      if (kind === 'reset') return void response.destroy();
      if (kind === 'hang') return this.#hang(response, carriedOut);
      // A success is never claimed for what was not done, and a log is plain text, where anything is a valid reply.
      const status = carriedOut && !request.path.endsWith('/logs') ? 200 : 502;
      if (kind === 'garbage') return new Response(dice.pick(GARBAGE), { status });
      response.writeHead(carriedOut ? 200 : 502);
      await pipeline(Readable.from(Array(50).fill(MEGABYTE)), response).catch(() => {});
    });
  }

  #hang(response: ServerResponse, midReply: boolean) {
    if (midReply) response.writeHead(200).write('{"');
    this.#hanging.add(response);
    return new Promise<void>((resolve) => response.once('close', resolve)).then(() => {
      this.#hanging.delete(response);
    });
  }
}
