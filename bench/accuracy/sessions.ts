import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PACKAGE_ROOT } from '../../cli/package.ts';

/** Repositories, as `owner/name`. */
export interface Selection {
  only?: string[];
  without?: string[];
}

interface Session {
  repo: string;
}

/** The set's own `score.mjs`, which runs `replay`. */
interface Scorer {
  loadCorpus(): Session[];
  score(sessions: Session[], options: { cwd: string }): unknown;
  report(scores: unknown, verbose: boolean): string;
}

export async function report(dataDir: string, { only, without = [] }: Selection): Promise<string> {
  const scorer: Scorer = await import(pathToFileURL(resolve(dataDir, 'real-sessions/score.mjs')).href);
  const corpus = scorer.loadCorpus();
  const repos = new Set(corpus.map(({ repo }) => repo));
  // A misspelt name would let sessions be scored that were meant to stay unread.
  const unknown = [...(only ?? []), ...without].find((repo) => !repos.has(repo));
  if (unknown) throw new Error(`real-sessions has no repository ${unknown}. It has ${[...repos].join(', ')}`);
  const sessions = corpus.filter(({ repo }) => (only?.includes(repo) ?? true) && !without.includes(repo));
  const scores = scorer.score(sessions, { cwd: PACKAGE_ROOT });
  return `Real sessions: ${sessions.length} of ${corpus.length} files\n${scorer.report(scores, true)}`;
}
