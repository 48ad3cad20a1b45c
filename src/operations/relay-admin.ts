import { OperationError } from '../domain/operation-error.ts';
import type { Env } from '../env.ts';
import { audit } from './audit.ts';
import { wake } from './live.ts';
import { changeSettings, checkSettings, type RelayView, viewOf } from './relay-settings.ts';
import { fileRelay, noSuchRelay, openSettings, type RelaySettings, readSealedRelay, sealSettings } from './relays.ts';
import { stored } from './stored.ts';

const MOST_STORED_RELAYS = 500;

/** Who is changing a relay, and the address at which they reached the tracker. */
export interface Editor {
  by: string;
  origin: string;
}

function refuseFileRelay(env: Env, id: string): void {
  if (!fileRelay(env, id)) return;
  throw new OperationError('conflict', `The relay "${id}" is in the configuration file. Change it there.`);
}

async function changesRow(env: Env, sql: string, ...values: (string | number)[]): Promise<boolean> {
  const statement = env.DB.prepare(sql).bind(...values);
  return (await stored(statement.run())).meta.changes > 0;
}

async function announce(env: Env, relay: string, editor: Editor, type: string, text: string): Promise<void> {
  await Promise.all([audit(env, { relay, by: editor.by, type, text }), wake(env, [relay], editor.origin)]);
}

export async function addRelay(env: Env, settings: RelaySettings, editor: Editor): Promise<RelayView> {
  const relay = checkSettings(settings);
  refuseFileRelay(env, relay.id);
  const added = await changesRow(
    env,
    `INSERT INTO relays (id, sealed, updated_at) SELECT ?, ?, ?
     WHERE (SELECT count(*) FROM relays) < ${MOST_STORED_RELAYS} ON CONFLICT DO NOTHING`,
    relay.id,
    sealSettings(env, settings),
    Date.now(),
  );
  if (!added) {
    throw (await stored(readSealedRelay(env.DB, relay.id)))
      ? new OperationError('conflict', `There is already a relay "${relay.id}".`)
      : new OperationError('too_many', `At most ${MOST_STORED_RELAYS} relays can be added through the API.`);
  }
  await announce(env, relay.id, editor, 'relay_added', `Added the relay ${relay.id}`);
  return viewOf(relay, 'api', settings);
}

/** A replacement needs nothing of the old settings, so it also mends a relay that can no longer be decrypted. */
function settingsBefore(env: Env, id: string, sealed: string, how: 'replace' | 'merge'): RelaySettings {
  try {
    return openSettings(env, sealed);
  } catch (error) {
    if (how === 'merge') throw error;
    return { id };
  }
}

export async function changeRelay(
  env: Env,
  { id, change, how }: { id: string; change: RelaySettings; how: 'replace' | 'merge' },
  editor: Editor,
): Promise<RelayView> {
  refuseFileRelay(env, id);
  const sealed = await stored(readSealedRelay(env.DB, id));
  if (sealed === undefined) throw noSuchRelay(id);
  const settings = changeSettings(settingsBefore(env, id, sealed, how), change, how);
  const sql = 'UPDATE relays SET sealed = ?, updated_at = ? WHERE id = ? AND sealed = ?';
  if (!(await changesRow(env, sql, sealSettings(env, settings), Date.now(), id, sealed))) {
    throw new OperationError('conflict', `Someone else changed the relay "${id}" just now. Try again.`);
  }
  await announce(env, id, editor, 'relay_changed', `Changed the relay ${id}: ${Object.keys(change).join(', ')}`);
  return viewOf(checkSettings(settings), 'api', settings);
}

export async function removeRelay(env: Env, id: string, editor: Editor): Promise<void> {
  refuseFileRelay(env, id);
  if (!(await changesRow(env, 'DELETE FROM relays WHERE id = ?', id))) throw noSuchRelay(id);
  await announce(env, id, editor, 'relay_removed', `Removed the relay ${id}`);
}
