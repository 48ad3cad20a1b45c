import { basename, join } from 'node:path';
import * as z from 'zod';
import type { SpawnRecipe } from '../../../src/config/schema.ts';
import { maybe } from '../../../src/domain/json.ts';
import { redact } from '../../../src/domain/redact.ts';
import { clip } from '../../../src/domain/text.ts';
import { isFileName, listFolder, newestFirst, readJson } from '../system/files.ts';
import { isAlive } from '../system/processes.ts';

/** Where Agent Relay keeps its state in a project, in newer and in older versions. */
export const STATE_FOLDERS = ['.agentworkforce/relay', '.agent-relay'];

const MAX_NOTE_CHARS = 2000;
/** The paragraph that a local-only broker puts before each task, and will put there again. */
const BROKER_NOTICE = /^\[agent-relay\][^\n]*(?:\n\n|$)/;

const connectionSchema = z.object({
  url: z.url({ protocol: /^https?$/ }),
  api_key: maybe(z.string()),
  pid: maybe(z.int().positive()),
});

const launchSchema = z.object({
  pid: z.number(),
  initial_task: maybe(z.string()),
  skip_relay_prompt: maybe(z.boolean()),
  spec: z.object({
    cli: z.string().min(1),
    args: z.array(z.string()).default([]),
    cwd: maybe(z.string()),
    model: maybe(z.string()),
    channels: maybe(z.array(z.string())),
  }),
});
const stateSchema = z.object({ agents: z.record(z.string(), maybe(launchSchema)) });

export function readConnection(stateDir: string): { url: string; apiKey?: string; pid?: number } | undefined {
  const connection = readJson(join(stateDir, 'connection.json'), connectionSchema);
  return connection && { url: connection.url.replace(/\/+$/, ''), apiKey: connection.api_key, pid: connection.pid };
}

/** A broker that was killed leaves its connection file behind. */
export function hasLiveBroker(stateDir: string): boolean {
  const connection = readConnection(stateDir);
  return connection !== undefined && (connection.pid === undefined || isAlive(connection.pid));
}

/** How each agent was launched, by the pid of the broker's wrapper around it. */
export function readRecipes(stateDir: string): Map<number, SpawnRecipe> {
  const files = listFolder(stateDir).filter((path) => /^state(?:-.*)?\.json$/.test(basename(path)));
  const launches = newestFirst(files)
    .reverse()
    .flatMap(({ path }) => Object.values(readJson(path, stateSchema)?.agents ?? {}))
    .filter((launch) => launch !== undefined);
  return new Map(
    launches.map(({ pid, spec, initial_task, skip_relay_prompt }) => [
      pid,
      { ...spec, task: initial_task?.replace(BROKER_NOTICE, '') || undefined, skipRelayPrompt: skip_relay_prompt },
    ]),
  );
}

export function logPathOf(stateDir: string, agent: string): string | undefined {
  return isFileName(agent) ? join(stateDir, 'team', 'worker-logs', `${agent}.log`) : undefined;
}

export function readContinuityNote(stateDir: string, agent: string): string | undefined {
  if (!isFileName(agent)) return undefined;
  const note = readJson(join(stateDir, 'continuity', `${agent}.json`), z.object({ summary: z.string() }));
  return note && clip(redact(note.summary), MAX_NOTE_CHARS);
}
