import {
  CONTEXT_GAUGE,
  type Gauge,
  NO_USAGE,
  type PriceOf,
  plusUsage,
  type Spent,
  tokensIn,
  type Usage,
} from '../../domain/usage.ts';
import type { ModelRequest } from './format.ts';

/** What a ledger needs in order to go on where it left off. */
export interface LedgerState {
  /** Requests up to this time are counted already, or are somebody else's. */
  floor: number;
  recent: [id: string, counted: Spent][];
}

/** Turns requests, however often they are told, into what each adds. */
export class Ledger {
  readonly #priceOf: PriceOf;
  readonly #floor: number;
  readonly #counted: Map<string, Spent>;

  constructor(priceOf: PriceOf, { floor, recent }: LedgerState = { floor: 0, recent: [] }) {
    this.#priceOf = priceOf;
    this.#floor = floor;
    this.#counted = new Map(recent);
  }

  count(request: ModelRequest): Spent[] {
    const { id, at, model, tokens } = request;
    const before = this.#counted.get(id)?.usage;
    if (!before && at <= this.#floor) return [];
    const { inputTokens = 0, outputTokens = 0, cacheWriteTokens = 0, cacheReadTokens = 0 } = tokens;
    const usage: Usage = { inputTokens, outputTokens, cacheWriteTokens, cacheReadTokens, costUsd: null };
    if (tokensIn(usage) <= tokensIn(before ?? NO_USAGE)) return [];
    usage.costUsd = this.#priceOf(model, tokens, at) ?? request.costUsd ?? null;
    this.#counted.set(id, { at, usage });
    return [{ at, usage: plusUsage(usage, before ?? NO_USAGE, -1), gauges: gaugesOf(request) }];
  }

  has(id: string): boolean {
    return this.#counted.has(id);
  }

  /** With only the last `kept` requests by name. The floor rises to cover the others. */
  state(kept: number): LedgerState {
    const recent = [...this.#counted];
    const dropped = recent.splice(0, Math.max(0, recent.length - kept));
    return { floor: dropped.reduce((floor, [, { at }]) => Math.max(floor, at), this.#floor), recent };
  }
}

/** The sum of requests, with each counted once. */
export function usageOf(requests: ModelRequest[], priceOf: PriceOf): Usage {
  const ledger = new Ledger(priceOf);
  return requests
    .flatMap((request) => ledger.count(request))
    .reduce((sum, { usage }) => plusUsage(sum, usage), NO_USAGE);
}

function gaugesOf({ context, limits = [] }: ModelRequest): Gauge[] | undefined {
  const usedPercent = context?.window && Math.round((1000 * context.used) / context.window) / 10;
  const gauges = usedPercent ? [{ name: CONTEXT_GAUGE, usedPercent }, ...limits] : limits;
  return gauges.length > 0 ? gauges : undefined;
}
