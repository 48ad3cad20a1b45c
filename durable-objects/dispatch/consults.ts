import { DEFAULT_DAILY_BUDGET, type RelayConfig } from '../../src/config/schema.ts';
import { within } from '../../src/deadline.ts';
import { HOUR } from '../../src/domain/duration.ts';
import { agentNamed } from '../../src/engine/state.ts';
import type { Fetcher } from '../../src/fetching.ts';
import { reserveModelCall } from '../../src/history/model-budget.ts';
import { type Consultation, consult } from '../../src/llm/index.ts';
import { consultJudge, type JudgeConsultation } from '../../src/llm/judge.ts';
import { log } from '../../src/log.ts';
import { takeAnswer } from '../../src/policy/ladder/opinion.ts';
import { type Consult, nextId } from '../../src/policy/transaction.ts';
import type { RelayAccess } from '../relay-access.ts';
import type { Dispatcher, Services } from './dispatcher.ts';

const MAX_AT_ONCE = 3;
const BUDGET_TIMEOUT_MS = 2000;

/** A string says why the model was not asked. */
type Answer = Consultation | JudgeConsultation | string;

/** Puts questions to the model. They are not stored: if one is lost, its agent's wait runs out and the rules go on. */
export class ConsultDispatcher implements Dispatcher {
  readonly #services: Services;
  readonly #access: RelayAccess;
  #waiting: Consult[] = [];
  #running = 0;

  constructor(services: Services, access: RelayAccess) {
    this.#services = services;
    this.#access = access;
  }

  add(consults: Consult[]): void {
    this.#waiting.push(...consults);
  }

  start(relay: RelayConfig): Promise<void>[] {
    const { journal, budget } = this.#services;
    if (this.#waiting.length === 0) return [];
    const awaited = new Map(journal.document.fleet.agents.map(({ name, opinion }) => [name, opinion]));
    this.#waiting = this.#waiting.filter(
      ({ agent, key }) => awaited.get(agent)?.key === key && !awaited.get(agent)?.outcome,
    );
    const started: Promise<void>[] = [];
    while (this.#waiting[0] && this.#running < MAX_AT_ONCE) {
      const allowance = budget.tryReserve(1);
      const question = allowance && this.#waiting.shift();
      if (!allowance || !question) break;
      this.#running++;
      const asking = this.#ask(relay, question, allowance.fetch).then((answer) =>
        this.#record(relay, question, answer),
      );
      started.push(
        asking.finally(() => {
          allowance.release();
          this.#running--;
        }),
      );
    }
    return started;
  }

  dueAt(): number {
    return this.#waiting.length > 0 && this.#running < MAX_AT_ONCE ? 0 : Infinity;
  }

  async #ask(relay: RelayConfig, question: Consult, fetcher: Fetcher): Promise<Answer> {
    const { journal, env, settings } = this.#services;
    const { llm } = settings.worldOf(relay).config;
    if (Date.now() < (journal.document.modelQuietUntil ?? 0)) return 'rate_limited';
    const reserved = within(
      BUDGET_TIMEOUT_MS,
      'The database',
      reserveModelCall(env.DB, Date.now(), llm?.dailyBudget ?? DEFAULT_DAILY_BUDGET),
    );
    const allowed = await reserved.catch(() => undefined);
    if (!allowed) return allowed === false ? 'daily_budget_spent' : 'budget_unknown';
    if (llm?.apiKey) return consult(llm, question, fetcher);
    return consultJudge(question, (evidence) => this.#access.client(relay, fetcher).judge?.(evidence));
  }

  #record(relay: RelayConfig, { agent: name, key, incidentId }: Consult, answer: Answer): void {
    const { journal, settings } = this.#services;
    const asked = typeof answer === 'string' ? undefined : answer;
    const outcome = typeof answer === 'string' ? answer : answer.outcome;
    journal.change(settings.worldOf(relay), (tx, state) => {
      takeAnswer(tx, agentNamed(state, name), key, asked ?? { outcome });
      if (!asked) return;
      const { provider, model, inputTokens, outputTokens, costUsd, retryAfterMs } = asked;
      if (retryAfterMs) journal.document.modelQuietUntil = tx.now + Math.min(retryAfterMs, HOUR);
      const call = { id: nextId(tx), relay: relay.id, agent: name, incidentId, at: tx.now, outcome };
      tx.effects.records.push({
        kind: 'model_call',
        call: { ...call, provider, model, inputTokens, outputTokens, costUsd },
      });
    });
    const fields = {
      relay: relay.id,
      agent: name,
      outcome,
      detail: asked?.detail,
      verdict: asked?.analysis?.condition,
    };
    log(
      'model',
      { ...fields, inputTokens: asked?.inputTokens, outputTokens: asked?.outputTokens },
      outcome === 'ok' ? 'info' : 'warn',
    );
  }
}
