import { appendFileSync, mkdirSync, renameSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import * as z from 'zod';
import { formatDuration, MINUTE, SECOND } from '../../../src/domain/duration.ts';
import { maybe } from '../../../src/domain/json.ts';
import type { Heartbeat } from '../../../src/domain/observation.ts';
import { redact } from '../../../src/domain/redact.ts';
import { clip, oneLine } from '../../../src/domain/text.ts';
import { DEFAULT_THRESHOLDS, HEARTBEAT_GRACE_SHARE } from '../../../src/domain/thresholds.ts';
import { readHeartbeat } from '../../../src/reading/heartbeat.ts';
import type { Agent } from '../backends/backend.ts';
import type { Journal } from '../journal.ts';
import type { Roster } from '../roster.ts';
import { readJson, statFile } from '../system/files.ts';
import { START_SLACK_MS } from './sessions.ts';

const STALE_LOCKS = '.cache/stale-locks';
const MAX_NAME_CHARS = 100;
/** With an interval but no stale limit, this many missed beats are the limit. */
const MISSED_BEATS = 5;
/** After a gap this long between reads the machine has slept, and its agents with it. */
const SLEEP_GAP_MS = MINUTE;

const seconds = maybe(z.number().positive().max(1e7));
const settingsSchema = z.object({
  heartbeatFile: maybe(z.string().min(1)),
  heartbeatIntervalSeconds: seconds,
  heartbeatStaleSeconds: seconds,
});
const agentConfigSchema = settingsSchema.extend({ recovery: maybe(settingsSchema) });

/** The last that was read of one lock file. */
interface Lock {
  owner: string;
  heartbeat: Heartbeat;
  /** It is no longer there, and that has been dealt with. */
  gone?: boolean;
}

/** Where a folder's heartbeat file is, and the project's own limit for it. */
export function lockSettings(folder: string): { path: string; staleMs: number | undefined } {
  const config = readJson(join(folder, '.agent-config.json'), agentConfigSchema);
  const { heartbeatFile, heartbeatIntervalSeconds, heartbeatStaleSeconds } = { ...config, ...config?.recovery };
  const stale = heartbeatStaleSeconds ?? (heartbeatIntervalSeconds && heartbeatIntervalSeconds * MISSED_BEATS);
  return { path: resolve(folder, heartbeatFile ?? '.agent-lock'), staleMs: stale && stale * SECOND };
}

/** Reads heartbeat files. A beat's time is when the file was written, never the time in it. */
export class Locks {
  readonly #journal: Journal;
  readonly #roster: Roster;
  readonly #recovers: boolean;
  #lastReadAt: number | undefined;
  #awakeSince = 0;

  constructor(journal: Journal, roster: Roster, recoverStaleLocks: boolean) {
    this.#journal = journal;
    this.#roster = roster;
    this.#recovers = recoverStaleLocks;
  }

  read(folder: string, now: number): void {
    if (now - (this.#lastReadAt ?? now) > SLEEP_GAP_MS) this.#awakeSince = now;
    this.#lastReadAt = now;
    const { path, staleMs } = lockSettings(folder);
    const key = `lock ${path}`;
    const last = this.#journal.recall<Lock>(key);
    const writtenAt = statFile(path)?.mtimeMs;
    if (writtenAt === undefined) {
      if (last && !last.gone) this.#journal.keep(key, this.#removed(last, now));
      return;
    }
    if (last && writtenAt === last.heartbeat.receivedAt) {
      if (this.#recovers && this.#recover(folder, path, last, now)) this.#journal.keep(key, { ...last, gone: true });
      return;
    }
    const body = readJson(path, z.unknown());
    // Half-written: the next read may find it whole.
    if (body === undefined) return;
    const beat = readHeartbeat(body, writtenAt);
    if ('error' in beat) throw new Error(`${basename(path)} is ignored. ${beat.error}`);
    const heartbeat = { ...beat.heartbeat, staleMs };
    const name = clip(oneLine(redact(beat.agent ?? '')), MAX_NAME_CHARS);
    const owner = this.#ownerOf(folder, name, heartbeat);
    const lock = { owner: owner?.name ?? (name || basename(folder) || 'agent'), heartbeat };
    this.#journal.atomically(() => {
      if (last && last.owner !== lock.owner) this.#release(last.owner, now);
      if (!owner) this.#roster.see({ name: lock.owner, process: 'running', cwd: folder }, 'heartbeat', now);
      // A beat left by an earlier process says nothing of this one.
      if (!owner || isSinceStart(heartbeat, owner)) this.#journal.append(lock.owner, 'heartbeats', [heartbeat]);
      this.#journal.keep(key, lock);
    });
  }

  /** The agent that it names, or whose session it names, or the only one that could have written it. */
  #ownerOf(folder: string, name: string, heartbeat: Heartbeat): Agent | undefined {
    const agents = this.#roster.all().filter((agent) => agent.source !== 'heartbeat');
    const here = this.#roster.runningIn(folder);
    return (
      agents.find((agent) => agent.name.toLowerCase() === (name || basename(folder)).toLowerCase()) ??
      agents.find((agent) => agent.sessionId !== undefined && agent.sessionId === heartbeat.sessionId) ??
      here.find((agent) => here.length === 1 && isSinceStart(heartbeat, agent))
    );
  }

  /** An agent that takes its own lock away has finished. */
  #removed(lock: Lock, now: number): Lock {
    const owner = this.#roster.get(lock.owner);
    if (owner && (owner.source === 'heartbeat' || isSinceStart(lock.heartbeat, owner))) {
      const heartbeat = { ...lock.heartbeat, receivedAt: now, status: 'completed' as const, operation: undefined };
      this.#journal.append(owner.name, 'heartbeats', [heartbeat]);
    }
    this.#release(lock.owner, now);
    return { ...lock, gone: true };
  }

  #release(name: string, now: number): void {
    if (this.#roster.get(name)?.source === 'heartbeat')
      this.#roster.see({ name, process: 'released' }, 'heartbeat', now);
  }

  /** Moves the lock aside if it is stale, so that a new session can take the project. */
  #recover(folder: string, path: string, { owner, heartbeat }: Lock, now: number): boolean {
    const limit = Math.max(
      heartbeat.staleMs ?? DEFAULT_THRESHOLDS.heartbeatStale,
      heartbeat.operation?.durationMs ?? 0,
    );
    const isStale = now - Math.max(heartbeat.receivedAt, this.#awakeSince) > limit * (1 + HEARTBEAT_GRACE_SHARE);
    if (heartbeat.status !== 'active' || !isStale || relative(folder, path).startsWith('../')) return false;

    const at = new Date(now).toISOString();
    const movedTo = `${STALE_LOCKS}/${basename(path).replace(/^\./, '')}-${at.replaceAll(':', '')}`;
    mkdirSync(join(folder, STALE_LOCKS), { recursive: true });
    renameSync(path, join(folder, movedTo));
    const silence = formatDuration(now - heartbeat.receivedAt);
    this.#journal.append(owner, 'notes', [`Moved its lock to ${movedTo} after ${silence} without a heartbeat`]);
    const { sessionId, currentTask, receivedAt } = heartbeat;
    const record = {
      at,
      agent: owner,
      sessionId,
      currentTask,
      lastBeatAt: new Date(receivedAt).toISOString(),
      movedTo,
    };
    appendFileSync(join(folder, STALE_LOCKS, 'recoveries.jsonl'), `${JSON.stringify(record)}\n`);
    return true;
  }
}

function isSinceStart(heartbeat: Heartbeat, agent: Agent): boolean {
  return heartbeat.receivedAt >= agent.startedAt - START_SLACK_MS;
}
