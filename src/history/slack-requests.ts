/** True the first time a signature is seen, and false for a replay until `expiresAt`. */
export async function claimSlackRequest(
  db: D1Database,
  request: { signature: string; expiresAt: number },
  now: number,
): Promise<boolean> {
  const [, claimed] = await db.batch([
    db.prepare('DELETE FROM slack_requests WHERE expires_at < ?').bind(now),
    db
      .prepare('INSERT INTO slack_requests (signature, expires_at) VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING 1')
      .bind(request.signature, request.expiresAt),
  ]);
  return claimed?.results.length === 1;
}
