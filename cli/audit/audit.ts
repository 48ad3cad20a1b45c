import type { Config } from '../../src/config/schema.ts';
import { thresholdsFor } from '../../src/config/thresholds.ts';
import type { Condition } from '../../src/domain/analysis.ts';
import { DAY, startOf } from '../../src/domain/duration.ts';
import type { LadderStep } from '../../src/domain/incident.ts';
import { errorMessage } from '../../src/domain/text.ts';
import { NO_USAGE, type PriceOf, plusUsage, type Usage } from '../../src/domain/usage.ts';
import type { ModelRequest } from '../../src/reading/usage/format.ts';
import { Ledger } from '../../src/reading/usage/ledger.ts';
import { type Entry, entriesOf, merged } from './entries.ts';
import type { SessionFiles, TranscriptFile } from './find.ts';
import { Pace, type Suggestion, suggestBudget } from './suggest.ts';
import { type Cause, type Loss, Watch } from './watch.ts';

const LONGEST_KEPT = 10;

/** What `--json` prints. Times are in milliseconds. */
export interface AuditResult {
  sessions: number;
  from: number | null;
  to: number | null;
  workingMs: number;
  lostMs: number;
  /** The largest first. `conditions` divides its time. */
  lost: { cause: Cause; ms: number; count: number; conditions: Partial<Record<Condition, number>> }[];
  longest: (Loss & { path: string })[];
  /** API-equivalent. */
  usage: Usage;
  /** The cost of the tokens whose price is known, for when `usage.costUsd` is null. */
  knownCostUsd: number;
  models: { model: string; usage: Usage }[];
  /** What the tracker would have done, and how much of the lost time was still to come when it did. */
  tracker: Record<LadderStep, number> & { afterActingMs: number };
  suggestions: Suggestion[];
  skipped: { path: string; reason: string }[];
  damagedLines: number;
}

/** Adds up sessions, one at a time, holding little more than a line of each file. */
export class Audit {
  readonly #config: Config;
  readonly #onRead: (bytes: number) => void;
  readonly #ledger: Ledger;
  readonly #pace = new Pace();
  readonly #models = new Map<string, Usage>();
  readonly #days = new Map<number, number>();
  readonly #lost = new Map<Cause, AuditResult['lost'][number]>();
  readonly #tracker = { escalate: 0, remind: 0, interrupt: 0, restart: 0, afterActingMs: 0 };
  readonly #skipped: AuditResult['skipped'] = [];
  readonly #sums = { sessions: 0, from: Infinity, to: 0, workingMs: 0, damagedLines: 0 };
  #longest: AuditResult['longest'] = [];

  constructor(config: Config, priceOf: PriceOf, onRead: (bytes: number) => void) {
    this.#config = config;
    this.#ledger = new Ledger(priceOf);
    this.#onRead = onRead;
  }

  add(files: SessionFiles): void {
    const pace = this.#pace.follow();
    const own = new Set<string>();
    let watch: Watch | undefined;
    for (const { at, cli, events, requests } of merged(files.map((file) => this.#entriesOf(file)))) {
      for (const request of requests) {
        const isKnown = this.#ledger.has(request.id);
        this.#count(request);
        // An API error has no tokens, and so does not show whose it is.
        if (!this.#ledger.has(request.id)) continue;
        // A resumed or forked session begins with a copy of another's lines.
        if (!isKnown) own.add(request.id);
        if (watch) watch.counts = own.has(request.id);
      }
      for (const event of at > 0 ? events : []) {
        // A subagent's file without its parent's has a cost, but no story of its own.
        if (!event.subagent) watch ??= this.#watch(cli, files[0].path);
        watch?.hear(event, event.at ?? at);
        if (watch?.counts) pace(event, event.at ?? at);
      }
      if (at > 0) Object.assign(this.#sums, { from: Math.min(this.#sums.from, at), to: Math.max(this.#sums.to, at) });
    }
    watch?.end();
    if (watch || own.size > 0) this.#sums.sessions++;
  }

  result(): AuditResult {
    const { sessions, from, to, workingMs, damagedLines } = this.#sums;
    const lost = [...this.#lost.values()].sort((a, b) => b.ms - a.ms);
    const days = [...this.#days.values()];
    return {
      sessions,
      from: to ? from : null,
      to: to || null,
      workingMs,
      lostMs: lost.reduce((sum, { ms }) => sum + ms, 0),
      lost,
      longest: this.#longest,
      usage: [...this.#models.values()].reduce((sum, usage) => plusUsage(sum, usage), NO_USAGE),
      knownCostUsd: days.reduce((sum, usd) => sum + usd, 0),
      models: [...this.#models]
        .map(([model, usage]) => ({ model, usage }))
        .sort((a, b) => (b.usage.costUsd ?? 0) - (a.usage.costUsd ?? 0)),
      tracker: this.#tracker,
      suggestions: [
        ...this.#pace.suggest(thresholdsFor(this.#config)),
        ...suggestBudget(days, this.#config.relayBudgetUsd),
      ],
      skipped: this.#skipped,
      damagedLines,
    };
  }

  *#entriesOf(file: TranscriptFile): Generator<Entry> {
    let unread = file.bytes;
    const onRead = (bytes: number): void => {
      unread -= bytes;
      this.#onRead(bytes);
    };
    try {
      const isTranscript = yield* entriesOf(file, { onRead, onDamaged: () => this.#sums.damagedLines++ });
      if (!isTranscript) this.#skipped.push({ path: file.path, reason: 'it holds no conversation of a known CLI' });
    } catch (error) {
      this.#skipped.push({ path: file.path, reason: errorMessage(error) });
    }
    this.#onRead(unread);
  }

  #count(request: ModelRequest): void {
    for (const { at, usage } of this.#ledger.count(request)) {
      this.#models.set(request.model, plusUsage(this.#models.get(request.model) ?? NO_USAGE, usage));
      this.#days.set(startOf(DAY, at), (this.#days.get(startOf(DAY, at)) ?? 0) + (usage.costUsd ?? 0));
    }
  }

  #watch(cli: string, path: string): Watch {
    return new Watch(this.#config, cli, {
      worked: (ms) => {
        this.#sums.workingMs += ms;
      },
      acted: (step) => this.#tracker[step]++,
      lost: (loss) => {
        const { cause } = loss;
        const { ms = 0, count = 0, conditions = {} } = this.#lost.get(cause) ?? {};
        conditions[loss.condition] = (conditions[loss.condition] ?? 0) + loss.ms;
        this.#lost.set(cause, { cause, ms: ms + loss.ms, count: count + 1, conditions });
        this.#tracker.afterActingMs += loss.afterActingMs;
        this.#longest = [...this.#longest, { ...loss, path }].sort((a, b) => b.ms - a.ms).slice(0, LONGEST_KEPT);
      },
    });
  }
}
