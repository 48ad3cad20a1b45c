import type { Silence } from '../domain/incident.ts';

/** The soonest to expire comes first. */
export async function activeSilences(db: D1Database, now: number): Promise<Silence[]> {
  const { results } = await db
    .prepare('SELECT body FROM silences WHERE expires_at > ? ORDER BY expires_at, id')
    .bind(now)
    .all<{ body: string }>();
  return results.map((row) => JSON.parse(row.body) as Silence);
}

export async function createSilence(db: D1Database, silence: Silence): Promise<void> {
  await db
    .prepare('INSERT INTO silences (id, expires_at, body) VALUES (?, ?, ?) ON CONFLICT DO NOTHING')
    .bind(silence.id, silence.expiresAt, JSON.stringify(silence))
    .run();
}

/** Ends a silence now. Returns it, or undefined if no active one has that id. */
export async function expireSilence(db: D1Database, id: string, now: number): Promise<Silence | undefined> {
  const body = await db
    .prepare(
      `UPDATE silences SET expires_at = ?2, body = json_set(body, '$.expiresAt', ?2)
       WHERE id = ?1 AND expires_at > ?2 RETURNING body`,
    )
    .bind(id, now)
    .first<string>('body');
  return body === null ? undefined : (JSON.parse(body) as Silence);
}
