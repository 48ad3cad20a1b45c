import { DAY, MINUTE } from '../../src/domain/duration.ts';
import type { Agent, Sighting } from './backends/backend.ts';
import { checkoutOf } from './context/place.ts';
import type { Journal } from './journal.ts';
import { tidyRecipe } from './recipes.ts';

/** An agent that has ended is remembered, with its log and recipe, for this long and up to this many. */
const ENDED_KEPT_MS = 7 * DAY;
const MAX_ENDED = 500;
/** A process that began this soon after the host asked for one is that one. */
const OWN_START_MS = MINUTE;

/** The agents that the host knows of. */
export class Roster {
  readonly #journal: Journal;
  readonly #agents: Map<string, Agent>;

  constructor(journal: Journal) {
    this.#journal = journal;
    this.#agents = new Map(journal.recallAll<Agent>('agent').map((agent) => [agent.name, agent]));
  }

  get(name: string): Agent | undefined {
    return this.#agents.get(name);
  }

  all(): Agent[] {
    return [...this.#agents.values()];
  }

  /** Those at work in a folder, not counting any known only by a lock file. */
  runningIn(folder: string | undefined): Agent[] {
    return this.all().filter(
      (each) => each.cwd === folder && each.process === 'running' && each.source !== 'heartbeat',
    );
  }

  update(name: string, changes: Partial<Agent>): void {
    const agent = this.get(name);
    if (agent) this.#keep({ ...agent, ...changes });
  }

  see(seen: Sighting, source: Agent['source'], now: number): void {
    const before = this.get(seen.name);
    const fresh = { ...seen, source, startedAt: seen.startedAt ?? now, runSeq: 0 };
    if (seen.process !== 'running') {
      const process = endingOf(before, seen.process);
      this.#keep({ ...(before ?? fresh), process, pid: undefined, endedAt: before?.endedAt ?? now });
    } else if (before && before.runId === seen.runId) {
      this.#keep({
        ...before,
        process: 'running',
        endedAt: undefined,
        input: seen.input,
        terminal: seen.terminal ?? before.terminal,
        pid: seen.pid ?? before.pid,
        cli: seen.cli ?? before.cli,
        // The host may know better by now: after /clear a broker goes on reporting the old session.
        sessionId: before.sessionId ?? seen.sessionId,
        isHeadless: seen.isHeadless ?? before.isHeadless,
        cwd: folderOf(before, seen),
        recipe: before.recipe ?? (seen.recipe && tidyRecipe(seen.recipe)),
      });
    } else {
      // The command line of a run that the host started has the handoff in it, so the recipe it came from stands.
      const isOwn = before?.intent?.to === 'start' && fresh.startedAt < before.intent.at + OWN_START_MS;
      const recipe = isOwn ? before.recipe : seen.recipe && tidyRecipe(seen.recipe);
      this.#journal.atomically(() => {
        this.#journal.endRun(seen.name);
        this.#keep({ ...fresh, recipe, runSeq: before ? this.#journal.head : 0, isSuccessor: before !== undefined });
      });
    }
  }

  forgetOld(now: number): void {
    const ended = this.all().flatMap(({ name, endedAt }) => (endedAt === undefined ? [] : [{ name, endedAt }]));
    for (const [place, { name, endedAt }] of ended.sort((a, b) => b.endedAt - a.endedAt).entries()) {
      if (place < MAX_ENDED && now - endedAt < ENDED_KEPT_MS) continue;
      this.#agents.delete(name);
      this.#journal.forget(name);
    }
  }

  #keep(agent: Agent): void {
    this.#journal.keep('agent', agent, agent.name);
    this.#agents.set(agent.name, agent);
  }
}

/** A restart that got no further than the stop is a failure, not a stop on purpose. */
function endingOf(before: Agent | undefined, seen: 'exited' | 'released'): 'exited' | 'released' {
  if (before?.intent) return before.intent.to === 'stop' ? 'released' : 'exited';
  return before?.process === 'released' ? 'released' : seen;
}

/** An agent is followed into a worktree of its repository, but not into every folder that it visits. */
function folderOf({ cwd, recipe, inDaemon }: Agent, seen: Sighting): string | undefined {
  // A session in Codex's daemon has a folder of its own, whatever its terminal's is.
  if (inDaemon === 'known' || seen.cwd === undefined || seen.cwd === cwd) return cwd;
  if (!recipe || cwd === undefined) return seen.cwd;
  const [left, entered] = [checkoutOf(cwd), checkoutOf(seen.cwd)];
  return entered && entered.root !== left?.root && entered.project === left?.project ? seen.cwd : cwd;
}
