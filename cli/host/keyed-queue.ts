/** Runs work under one key in the order it was asked for, one piece at a time. */
export class KeyedQueue {
  readonly #last = new Map<string, Promise<unknown>>();

  take<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const result = (this.#last.get(key) ?? Promise.resolve()).then(work);
    const done = Promise.allSettled([result]).then(() => {
      if (this.#last.get(key) === done) this.#last.delete(key);
    });
    this.#last.set(key, done);
    return result;
  }

  /** Resolves when all that has been asked for so far is over. */
  async finish(): Promise<void> {
    await Promise.all(this.#last.values());
  }
}
