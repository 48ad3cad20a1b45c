import { type Alert, isForInformation } from '../../src/domain/alert.ts';
import type { Notifier } from '../../src/notify/notifier.ts';
import type { Database } from './database.ts';

export interface Delivery {
  seq: number;
  channel: string;
  attempts: number;
  alert: Alert;
  /** What the channel returned for this incident's last alert. */
  ref?: string;
}

export type Head = { seq: number; channel: string; attempts: number; dueAt: number };

/** Alerts waiting for their channels. One incident's alerts reach a channel in order. */
export class AlertQueue {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** A channel's first word of an incident is always a trigger, and once it has heard, it hears the rest. */
  add(alert: Alert, notifiers: Notifier[]): void {
    const incident = alert.incident.id;
    for (const notifier of notifiers) {
      const key = [incident, notifier.name];
      const [known] = this.#db.run<{ ref: string | null }>(
        'SELECT ref FROM threads WHERE incident = ? AND channel = ?',
        ...key,
      );
      if (!known && (isForInformation(alert) || !notifier.wants(alert))) continue;
      if (known && notifier.ignores?.(alert, known.ref ?? undefined)) {
        if (alert.event === 'resolve') this.#db.run('DELETE FROM threads WHERE incident = ? AND channel = ?', ...key);
        continue;
      }
      const behind = this.#db.run('SELECT 1 FROM deliveries WHERE incident = ? AND channel = ? LIMIT 1', ...key);
      if (alert.event === 'repeat' && behind.length > 0) continue;
      if (!known) this.#db.run('INSERT INTO threads (incident, channel) VALUES (?, ?)', ...key);
      const body = known ? JSON.stringify(alert) : asTrigger(alert);
      this.#db.run(
        'INSERT INTO deliveries (incident, channel, attempts, due_at, alert) VALUES (?, ?, 0, ?, ?)',
        ...key,
        alert.at,
        body,
      );
    }
  }

  /** Of the deliveries that nothing earlier holds up, the first due for each channel and count of attempts. */
  heads(): Head[] {
    return this.#db.run<Head>(
      `SELECT seq, channel, attempts, min(due_at) AS dueAt FROM deliveries
       WHERE seq IN (SELECT min(seq) FROM deliveries GROUP BY incident, channel) GROUP BY channel, attempts`,
    );
  }

  get(seq: number): Delivery | undefined {
    const [row] = this.#db.run<{ channel: string; attempts: number; alert: string; ref: string | null }>(
      'SELECT channel, attempts, alert, ref FROM deliveries LEFT JOIN threads USING (incident, channel) WHERE seq = ?',
      seq,
    );
    return row && { ...row, seq, alert: JSON.parse(row.alert) as Alert, ref: row.ref ?? undefined };
  }

  finish({ seq, channel, alert, ref: old }: Delivery, result: { delivered: boolean; ref?: string }): void {
    const key = [alert.incident.id, channel];
    this.#db.run('DELETE FROM deliveries WHERE seq = ?', seq);
    const neverHeard = alert.event === 'trigger' && !result.delivered;
    if (alert.event === 'resolve' || alert.notice || (neverHeard && !this.#promoteNext(key))) {
      this.#db.run('DELETE FROM threads WHERE incident = ? AND channel = ?', ...key);
    } else if (result.ref !== undefined && result.ref !== old) {
      this.#db.run(
        'INSERT INTO threads VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET ref = excluded.ref',
        ...key,
        result.ref,
      );
    }
  }

  /** After a refused trigger, the next news takes its place. Says whether there was any. */
  #promoteNext(key: string[]): boolean {
    const query = 'SELECT seq, alert FROM deliveries WHERE incident = ? AND channel = ? ORDER BY seq';
    for (const row of this.#db.run<{ seq: number; alert: string }>(query, ...key)) {
      const alert = JSON.parse(row.alert) as Alert;
      if (!isForInformation(alert)) {
        this.#db.run('UPDATE deliveries SET alert = ? WHERE seq = ?', asTrigger(alert), row.seq);
        return true;
      }
      this.#db.run('DELETE FROM deliveries WHERE seq = ?', row.seq);
    }
    return false;
  }

  postpone({ seq }: Delivery, dueAt: number): void {
    this.#db.run('UPDATE deliveries SET attempts = attempts + 1, due_at = ? WHERE seq = ?', dueAt, seq);
  }

  get size(): number {
    return this.#db.run<{ count: number }>('SELECT count(*) AS count FROM deliveries')[0]?.count ?? 0;
  }
}

function asTrigger(alert: Alert): string {
  return JSON.stringify({ ...alert, event: 'trigger' });
}
