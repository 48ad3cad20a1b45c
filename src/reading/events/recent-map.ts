const MAX_ENTRIES = 100;

/** The latest entries by id, so that a reader which follows a transcript for days stays small. */
export class RecentMap<Value> {
  readonly #entries = new Map<unknown, Value>();

  get(id: unknown): Value | undefined {
    return this.#entries.get(id);
  }

  set(id: unknown, value: Value): void {
    this.#entries.delete(id);
    this.#entries.set(id, value);
    if (this.#entries.size > MAX_ENTRIES) this.#entries.delete(this.#entries.keys().next().value);
  }
}
