import type { Fetcher } from '../src/fetching.ts';

/** Always left over, so that work still under way cannot keep the next poll from listing the agents. */
export const MIN_POLL_REQUESTS = 4;

export interface Allowance {
  fetch: Fetcher;
  /** Gives back what was not used. */
  release(): void;
}

/** The outbound requests that one alarm may make. Work reserves its worst case before it starts. */
export class RequestBudget {
  spent = 0;
  #limit = 0;
  #reserved = 0;

  renew(limit: number): void {
    this.#limit = limit;
    this.spent = 0;
  }

  get left(): number {
    return this.#limit - this.spent - this.#reserved;
  }

  /** Undefined when there is no room until the next alarm. */
  tryReserve(wanted: number): Allowance | undefined {
    const count = Math.min(wanted, this.#limit - MIN_POLL_REQUESTS);
    const fits = count > 0 && count <= this.left && this.#reserved + count <= this.#limit - MIN_POLL_REQUESTS;
    return fits ? this.reserve(count) : undefined;
  }

  reserve(count: number): Allowance {
    let unused = count;
    this.#reserved += count;
    return {
      fetch: async (url, init) => {
        if (unused === 0) throw new Error("this tick's request budget is spent");
        unused--;
        this.#reserved--;
        this.spent++;
        return fetch(url, init);
      },
      release: () => {
        this.#reserved -= unused;
        unused = 0;
      },
    };
  }
}
