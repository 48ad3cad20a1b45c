import type { RelayConfig } from '../../src/config/schema.ts';
import type { Env } from '../../src/env.ts';
import type { Journal } from '../journal.ts';
import type { RequestBudget } from '../request-budget.ts';
import type { Settings } from '../settings.ts';

/** What the parts of a relay's object share. */
export interface Services {
  env: Env;
  journal: Journal;
  settings: Settings;
  budget: RequestBudget;
}

/** Empties one outbox. Its work runs beside the ticks, so that nothing slow holds them up. */
export interface Dispatcher {
  /** Starts what is due and fits the budget. */
  start(relay: RelayConfig): Promise<void>[];
  /** When something not yet started is next due. */
  dueAt(): number;
}
