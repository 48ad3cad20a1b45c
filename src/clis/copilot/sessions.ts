import type { Session, SessionSearch } from '../cli.ts';

/** A process keeps a lock, named after it, in the folder of the session that it is in. */
export function findSession({ home, sessionId, pids, list, exists, isFileName }: SessionSearch): Session | undefined {
  const isHeld = (folder: string): boolean => pids.some((pid) => exists(`${folder}/inuse.${pid}.lock`));
  const known = sessionId !== undefined && isFileName(sessionId) ? `${home}/session-state/${sessionId}` : undefined;
  const folder = known && isHeld(known) ? known : (list(`${home}/session-state`).find(isHeld) ?? known);
  return folder ? { id: folder.slice(folder.lastIndexOf('/') + 1), paths: [`${folder}/events.jsonl`] } : undefined;
}
