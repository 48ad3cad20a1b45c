import { basename, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { stateRoot } from '../../local/folders.ts';
import { listFolder } from '../system/files.ts';

/** By tmux pane, the names that this user's `host` programs gave. Settings, silences and history go by those names. */
export function formerNames(home: string): Map<string, string> {
  const hosts = listFolder(stateRoot(home)).filter((folder) => basename(folder).startsWith('host-'));
  return new Map(hosts.flatMap(namesIn));
}

/** A host that is still running keeps its journal to itself. */
function namesIn(stateDir: string): [pane: string, name: string][] {
  let journal: DatabaseSync | undefined;
  try {
    journal = new DatabaseSync(join(stateDir, 'journal.sqlite'), { readOnly: true });
    const rows = journal.prepare("SELECT json ->> 'pane' AS pane, agent FROM facts WHERE key = 'place'").all();
    return rows.map(({ pane, agent }) => [String(pane), String(agent)]);
  } catch {
    return [];
  } finally {
    journal?.close();
  }
}
