import type { Session, SessionSearch } from '../cli.ts';

/** Pi holds no file open and writes its process nowhere, so a session is told by its folder. */
export function findSession({ home, cwd = '', sessionId, list, writtenByIt }: SessionSearch): Session | undefined {
  const files = list(`${home}/sessions/--${cwd.replace(/^\//, '').replace(/[/\\:]/g, '-')}--`);
  const path = writtenByIt(files)[0] ?? files.find((file) => file.endsWith(`_${sessionId}.jsonl`));
  const id = /\/[^/_]+_([^/]+)\.jsonl$/.exec(path ?? '')?.[1];
  return path && id ? { id, paths: [path] } : undefined;
}
