/** Characters in a generation, each holding six bits. */
const GENERATION_SIZE = 2048;
/** Phrases in a generation. When it is full, about 3 unseen phrases in 100 pass for seen. */
const GENERATION_CAPACITY = 1200;
/** What one text may add, so that a huge output cannot push out all the rest. */
const MAX_ADDED = 400;
const ZERO = 48;
const EMPTY = '0'.repeat(GENERATION_SIZE);

const SALTS = { action: 0x1b873593, output: 0x2c1b3c6d, error: 0x297a2d39, talk: 0x68e31da4, target: 0x3c6ef372 };
const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** What was seen lately, in a fixed size: two generations of a Bloom filter, of which the older is dropped in turn. */
export interface StoredRecall {
  newer: string;
  older: string;
  added: number;
}

export const EMPTY_RECALL: StoredRecall = { newer: '', older: '', added: 0 };

function bitOf(key: number, multiplier: number): number {
  const mixed = Math.imul(key ^ (key >>> 15), multiplier);
  return ((mixed ^ (mixed >>> 13)) >>> 1) % (GENERATION_SIZE * 6);
}

function isSet(bits: Uint8Array, bit: number): boolean {
  return ((((bits[(bit / 6) | 0] ?? ZERO) - ZERO) >> (bit % 6)) & 1) === 1;
}

function set(bits: Uint8Array, bit: number): void {
  const index = (bit / 6) | 0;
  bits[index] = ZERO + (((bits[index] ?? ZERO) - ZERO) | (1 << (bit % 6)));
}

export class Recall {
  private readonly stored: StoredRecall;
  private readonly newer: Uint8Array;
  private readonly older: Uint8Array;
  private added: number;

  constructor(stored: StoredRecall) {
    this.stored = stored;
    this.newer = encoder.encode(stored.newer || EMPTY);
    this.older = encoder.encode(stored.older);
    this.added = stored.added;
  }

  /** Remembers the keys, and says how many of them had not been seen. */
  learn(kind: keyof typeof SALTS, keys: readonly number[]): number {
    const missing: number[] = [];
    const salt = SALTS[kind];
    let unseen = 0;
    for (const key of keys) {
      const first = bitOf(key ^ salt, 0x85ebca6b);
      const second = bitOf(key ^ salt, 0xc2b2ae35);
      if (isSet(this.newer, first) && isSet(this.newer, second)) continue;
      if (!(isSet(this.older, first) && isSet(this.older, second))) unseen++;
      if (missing.length < 2 * MAX_ADDED) missing.push(first, second);
    }
    for (const bit of missing) set(this.newer, bit);
    this.added += missing.length / 2;
    return unseen;
  }

  store(): StoredRecall {
    if (this.added === this.stored.added) return this.stored;
    const newer = decoder.decode(this.newer);
    if (this.added >= GENERATION_CAPACITY) return { newer: '', older: newer, added: 0 };
    return { newer, older: this.stored.older, added: this.added };
  }
}
