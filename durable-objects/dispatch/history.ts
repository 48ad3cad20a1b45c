import type { RelayConfig } from '../../src/config/schema.ts';
import { within } from '../../src/deadline.ts';
import { errorMessage } from '../../src/domain/text.ts';
import { isDatabaseFull, makeRoom } from '../../src/history/retention.ts';
import { writeHistory } from '../../src/history/write.ts';
import { log } from '../../src/log.ts';
import type { Dispatcher, Services } from './dispatcher.ts';

const WRITE_TIMEOUT_MS = 15_000;
const MAX_RETRY_GAP_MS = 60_000;

export class HistoryDispatcher implements Dispatcher {
  /** The write under way, for a caller that is about to read D1. */
  writing?: Promise<void>;
  readonly #services: Services;
  #failures = 0;
  #retryAt = 0;

  constructor(services: Services) {
    this.#services = services;
  }

  start(relay: RelayConfig): Promise<void>[] {
    if (this.dueAt() > Date.now()) return [];
    this.writing = this.#write(relay).finally(() => {
      this.writing = undefined;
    });
    return [this.writing];
  }

  dueAt(): number {
    return this.writing || this.#services.journal.history.isEmpty ? Infinity : this.#retryAt;
  }

  async #write(relay: RelayConfig): Promise<void> {
    const { journal, env } = this.#services;
    try {
      for (let batch = journal.history.peek(); batch; batch = journal.history.peek()) {
        await within(WRITE_TIMEOUT_MS, 'The database', writeHistory(env.DB, batch.records));
        journal.history.remove(batch.upTo);
        this.#failures = 0;
      }
    } catch (error) {
      this.#retryAt = Date.now() + Math.min(1000 * 2 ** this.#failures++, MAX_RETRY_GAP_MS);
      log('history_delayed', { relay: relay.id, error: errorMessage(error) }, 'warn');
      // Cron keeps a known plan's database short of this. The next try finds the room.
      if (isDatabaseFull(error)) await makeRoom(env.DB, Date.now()).catch(() => undefined);
    }
  }
}
