import { setTimeout as sleep } from 'node:timers/promises';

type Falsy = false | 0 | '' | null | undefined;

/** Asks until `probe` gives something truthy, and returns that. A probe that throws is asked again. */
export async function until<Value>(
  probe: () => Value | Falsy | Promise<Value | Falsy>,
  what: string,
  timeoutMs = 60_000,
): Promise<Value> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    let cause: unknown;
    try {
      const value = await probe();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Gave up after ${timeoutMs} ms waiting for ${what}`, { cause });
    await sleep(100);
  }
}
