import { globSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { clisWith } from '../../src/clis/index.ts';
import type { CliHomes } from '../cli-homes.ts';
import { UsageError } from '../usage.ts';

export interface TranscriptFile {
  path: string;
  bytes: number;
  writtenAt: number;
}

/** A session's own transcript, then its subagents'. */
export type SessionFiles = [TranscriptFile, ...TranscriptFile[]];

function under(folder: string, pattern: string): string[] {
  return globSync(pattern, { cwd: folder }).map((path) => join(folder, path));
}

export function pathsInHomes(homes: CliHomes): string[] {
  return clisWith('usage').flatMap(({ name, usage }) =>
    homes[name] && usage.files ? under(homes[name], usage.files) : [],
  );
}

export function pathsGiven(paths: string[]): string[] {
  return paths.flatMap((path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) throw new UsageError(`There is no file or folder "${path}".`);
    if (stats.isDirectory()) return under(resolve(path), '**/*.{json,jsonl}');
    if (!stats.isFile()) throw new UsageError(`"${path}" is neither a file nor a folder.`);
    return [resolve(path)];
  });
}

/** Oldest first, so that a session comes before any that copies it. What is under `NAME/` belongs to `NAME.jsonl`. */
export function sessionsAmong(paths: string[]): SessionFiles[] {
  const files = new Map<string, TranscriptFile>();
  for (const path of paths) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isFile()) files.set(path, { path, bytes: stats.size, writtenAt: stats.mtimeMs });
  }
  const ownerOf = (path: string): TranscriptFile | undefined => {
    const folder = dirname(path);
    return folder === path ? undefined : (ownerOf(folder) ?? files.get(`${folder}.jsonl`));
  };
  return [...Map.groupBy(files.values(), (file) => ownerOf(file.path) ?? file)]
    .sort(([a], [b]) => a.writtenAt - b.writtenAt || a.path.localeCompare(b.path))
    .map(([main, all]) => [main, ...all.filter((file) => file !== main && file.path.endsWith('.jsonl'))]);
}
