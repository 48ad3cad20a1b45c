import { causeBehind } from '../../src/conditions/index.ts';
import { UNSURE } from '../../src/conditions/ladder.ts';
import { troubleIn } from '../../src/conditions/response.ts';
import type { Config } from '../../src/config/schema.ts';
import type { Assessment, Condition } from '../../src/domain/analysis.ts';
import { HOUR, SECOND } from '../../src/domain/duration.ts';
import type { LadderStep } from '../../src/domain/incident.ts';
import type { AgentEvent } from '../../src/domain/observation.ts';
import { DryRun, type DryRunResult } from '../../src/engine/dry-run.ts';

/** A longer wait is a night or a weekend, and a person would not have come sooner. */
export const LONGEST_WAIT_MS = 8 * HOUR;
/** In a silence, polls thin out to this share of its length. Every deadline still gets its own. */
const QUIET_SHARE = 1 / 4;

/** `open_call`: in a transcript, a command that hangs and one that waits for approval look the same. */
export type Cause = Exclude<ReturnType<typeof causeBehind>, 'none'> | 'open_call';

/** A stretch in which an agent was held up. */
export interface Loss {
  cause: Cause;
  condition: Condition;
  from: number;
  ms: number;
  /** The part that came after the tracker would first have acted. */
  afterActingMs: number;
}

export interface Findings {
  worked(ms: number): void;
  lost(loss: Loss): void;
  acted(step: LadderStep): void;
}

/** Runs one session through the core at the polls that `replay` would make, leaving out those that can change nothing. */
export class Watch {
  /** While false, the session is retelling another, whose time has been counted. */
  counts = true;
  readonly #dryRun: DryRun;
  readonly #interval: number;
  readonly #cli: string;
  readonly #findings: Findings;
  #events: AgentEvent[] = [];
  #startedAt = 0;
  #pollAt = 0;
  /** The first and last of the events that wait for the poll, and the last before them. */
  #firstAt = 0;
  #lastAt = 0;
  #heardAt = 0;
  #wasBusy = false;
  #trouble: (Pick<Loss, 'cause' | 'condition' | 'from'> & { actedAt?: number }) | undefined;
  #lostUntil = 0;

  constructor(config: Config, cli: string, findings: Findings) {
    this.#dryRun = new DryRun(config);
    this.#interval = config.pollInterval;
    this.#cli = cli;
    this.#findings = findings;
  }

  hear(event: AgentEvent, time: number): void {
    const at = Math.max(time, this.#lastAt);
    if (!this.#startedAt) [this.#startedAt, this.#heardAt, this.#lostUntil] = [at, at, at];
    if (this.#events.length > 0 && at > this.#pollAt) this.#pollUntil(this.#pollFor(at));
    if (this.#events.length === 0) [this.#firstAt, this.#pollAt] = [at, this.#pollFor(at)];
    this.#lastAt = at;
    this.#events.push({ ...event, at });
  }

  /** What came after a session's last line is not known, so no time is counted for it. */
  end(): void {
    if (this.#events.length > 0) this.#poll(this.#lastAt);
    this.#endTrouble(this.#lastAt);
  }

  #pollFor(at: number): number {
    return this.#startedAt + Math.max(1, Math.ceil((at - this.#startedAt) / this.#interval)) * this.#interval;
  }

  #pollUntil(end: number): void {
    for (let now = this.#pollAt; now < end; ) {
      const { assessment, nextStepAt } = this.#poll(now);
      const times = [now + 1 + (now - this.#heardAt) * QUIET_SHARE, assessment.recheckAt ?? 0, nextStepAt ?? 0];
      const next = this.#pollFor(Math.min(...times.filter((at) => at > now)));
      // The last poll of a silence sees how it stood at its end.
      now = now < end - this.#interval ? Math.min(next, end - this.#interval) : end;
    }
  }

  #poll(now: number): DryRunResult {
    const events = this.#events;
    this.#events = [];
    const result = this.#dryRun.step({ name: 'agent', process: 'running', cli: this.#cli, events }, now);
    const { assessment, actions } = result;
    const condition = assessment.hold ? undefined : troubleIn(assessment);
    const held = this.#trouble !== undefined;
    if (events.length > 0) {
      const from = this.#wasBusy && !held ? this.#heardAt : this.#firstAt;
      if (this.counts && !(held && condition)) this.#findings.worked(this.#lastAt - from);
      this.#heardAt = this.#lastAt;
    }
    if (this.#trouble && condition !== this.#trouble.condition) {
      this.#endTrouble(events.length > 0 ? this.#firstAt : condition ? assessment.since : this.#trouble.from);
    }
    // A mere suspicion, such as a reply that may only be long, is not counted as time lost.
    if (condition && (assessment.analysis.confidence > UNSURE || actions.length > 0)) {
      this.#trouble ??= {
        cause: causeOf(condition, assessment),
        condition,
        from: Math.max(assessment.since, this.#lostUntil),
      };
    }
    if (this.#trouble && actions.length > 0) this.#trouble.actedAt ??= now;
    if (this.counts) for (const { type } of actions) this.#findings.acted(type);
    this.#wasBusy = assessment.busy;
    return result;
  }

  #endTrouble(at: number): void {
    if (!this.#trouble) return;
    const { cause, condition, from, actedAt = Infinity } = this.#trouble;
    const to = Math.min(at, from + LONGEST_WAIT_MS);
    this.#trouble = undefined;
    this.#lostUntil = Math.max(at, from);
    if (this.counts && to - from >= SECOND) {
      this.#findings.lost({ cause, condition, from, ms: to - from, afterActingMs: Math.max(0, to - actedAt) });
    }
  }
}

function causeOf(condition: Condition, { particulars }: Assessment): Cause {
  if (condition === 'hung' && particulars.subject) return 'open_call';
  const cause = causeBehind(condition);
  // Trouble with no cause of its own is a wait that should have ended.
  return cause === 'none' ? 'stall' : cause;
}
