/** Characters in a generation, each holding six bits. */
const GENERATION_SIZE = 2048;
/** Phrases in a generation. When it is full, about 3 unseen phrases in 100 pass for seen. */
const GENERATION_CAPACITY = 1200;
/** What one text may add, so that a huge output cannot push out all the rest. */
const MAX_ADDED = 400;
/** '@' is 64, so whichever of the six bits below it are set, the character stays ASCII. */
const EMPTY = '@'.repeat(GENERATION_SIZE);

const SALTS = { action: 0x1b873593, output: 0x2c1b3c6d, error: 0x297a2d39, talk: 0x68e31da4, target: 0x3c6ef372 };
type Kind = keyof typeof SALTS;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** What was seen lately, in a fixed size: two generations of a Bloom filter, of which the older is dropped in turn. */
export interface StoredRecall {
  newer: string;
  older: string;
  added: number;
}

export const EMPTY_RECALL: StoredRecall = { newer: '', older: '', added: 0 };

/** Sets a key's two bits, or only looks at them. Says whether both were set before. */
function probe(bits: Uint8Array, key: number, set: boolean): boolean {
  let mixed = Math.imul(key ^ (key >>> 15), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  const first = (mixed >>> 21) % GENERATION_SIZE;
  const second = (mixed >>> 10) % GENERATION_SIZE;
  const firstBit = 1 << (((mixed & 31) * 6) >>> 5);
  const secondBit = 1 << ((((mixed >>> 5) & 31) * 6) >>> 5);
  const present = ((bits[first] ?? 0) & firstBit) !== 0 && ((bits[second] ?? 0) & secondBit) !== 0;
  if (set) {
    bits[first] = (bits[first] ?? 0) | firstBit;
    bits[second] = (bits[second] ?? 0) | secondBit;
  }
  return present;
}

export class Recall {
  readonly #stored: StoredRecall;
  readonly #newer: Uint8Array;
  readonly #older: Uint8Array;
  #added: number;

  constructor(stored: StoredRecall) {
    this.#stored = stored;
    this.#newer = encoder.encode(stored.newer || EMPTY);
    this.#older = encoder.encode(stored.older);
    this.#added = stored.added;
  }

  /** Remembers the keys, and says how many had not been seen, as this kind or as `alsoAs`. */
  learn(kind: Kind, keys: readonly number[], alsoAs?: Kind): number {
    const [newer, older] = [this.#newer, this.#older];
    const salt = SALTS[kind];
    const otherSalt = alsoAs && SALTS[alsoAs];
    const missing: number[] = [];
    let unseen = 0;
    for (const key of keys) {
      if (probe(newer, key ^ salt, false)) continue;
      if (otherSalt && (probe(newer, key ^ otherSalt, false) || probe(older, key ^ otherSalt, false))) continue;
      if (!probe(older, key ^ salt, false)) unseen++;
      if (missing.length < MAX_ADDED) missing.push(key ^ salt);
    }
    for (const key of missing) if (!probe(newer, key, true)) this.#added++;
    return unseen;
  }

  store(): StoredRecall {
    if (this.#added === this.#stored.added) return this.#stored;
    const newer = decoder.decode(this.#newer);
    if (this.#added >= GENERATION_CAPACITY) return { newer: '', older: newer, added: 0 };
    return { newer, older: this.#stored.older, added: this.#added };
  }
}
