import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import * as z from 'zod';
import { parseJson } from '../../../src/domain/json.ts';
import { type HookPush, hookPushSchema } from '../../../src/domain/push.ts';
import { replaceFile } from '../../hooks/files.ts';

const entrySchema = z.object({ seq: z.number(), push: hookPushSchema });
type Entry = z.infer<typeof entrySchema>;

/** Hooks are taken only while the tracker polls, so this is reached only in a flood. */
const MAX_ENTRIES = 20_000;

/** The hooks that the tracker has yet to confirm. A plain file holds them: in SQLite each would cost pages. */
export class HookQueue {
  readonly #path: string;
  #entries: Entry[];
  #lastSeq: number;

  constructor(path: string) {
    this.#path = path;
    const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n') : [];
    this.#entries = lines.flatMap((line) => entrySchema.safeParse(parseJson(line)).data ?? []);
    this.#lastSeq = this.#entries.at(-1)?.seq ?? 0;
  }

  get isFull(): boolean {
    return this.#entries.length >= MAX_ENTRIES;
  }

  add(push: HookPush): void {
    // Numbers go by the clock, so that they keep rising after a restart with an empty file.
    this.#lastSeq = Math.max(this.#lastSeq + 1, Date.now());
    const entry = {
      seq: this.#lastSeq,
      push: { ...push, events: push.events?.map((event) => ({ ...event, at: Date.now() })) },
    };
    this.#entries.push(entry);
    appendFileSync(this.#path, `\n${JSON.stringify(entry)}`, { mode: 0o600 });
  }

  /**
   * Forgets all up to `confirmed`, and gives what follows, as far as there is room. `skew` moves times onto the
   * tracker's clock. A session begun after `lookedAt` waits, or the tracker would take it for a stranger's.
   */
  read(confirmed: number, maxBytes: number, skew: number, lookedAt = Infinity): { pushes: HookPush[]; seq: number } {
    this.#lastSeq = Math.max(this.#lastSeq, confirmed);
    const left = this.#entries.filter(({ seq }) => seq > confirmed);
    if (left.length < this.#entries.length) {
      replaceFile(this.#path, left.map((entry) => JSON.stringify(entry)).join('\n'), 0o600);
    }
    this.#entries = left;
    let room = maxBytes;
    const tooMany = left.findIndex((entry) => {
      room -= Buffer.byteLength(JSON.stringify(entry));
      return room < 0 || entry.push.events?.some(({ kind, at = 0 }) => kind === 'session_start' && at > lookedAt);
    });
    const batch = tooMany < 0 ? left : left.slice(0, tooMany);
    const moved = batch.map(({ push }) => ({
      ...push,
      events: push.events?.map((event) => ({ ...event, at: Math.round((event.at ?? 0) + skew) })),
    }));
    return { pushes: joinRuns(moved), seq: batch.at(-1)?.seq ?? confirmed };
  }
}

/** The tracker judges an agent once for each push, so a session's ordinary hooks go as one. */
function joinRuns(pushes: HookPush[]): HookPush[] {
  const joined: HookPush[] = [];
  const runs = new Map<string, HookPush>();
  for (const push of pushes) {
    const key = JSON.stringify([push.agent, push.sessionId, push.cwd]);
    const run = runs.get(key);
    // Agents are told apart by the order in which sessions end and start.
    const standsAlone =
      push.dialog ?? push.closes ?? push.abandons ?? push.events?.some(({ kind }) => kind.startsWith('session_'));
    if (run && !standsAlone) run.events?.push(...(push.events ?? []));
    else joined.push(push);
    if (standsAlone) runs.clear();
    else if (!run) runs.set(key, push);
  }
  return joined;
}
