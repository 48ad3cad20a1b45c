import { runInDurableObject } from 'cloudflare:test';
import { env } from 'cloudflare:workers';
import { expect, it } from 'vitest';
import { AlertQueue } from '../../durable-objects/storage/alert-queue.ts';
import { Database } from '../../durable-objects/storage/database.ts';
import { configSchema } from '../../src/config/schema.ts';
import { createNotifiers } from '../../src/notify/index.ts';
import { anAlert } from '../support/alerts.ts';

it('queues only what a channel has a use for, and keeps nothing of a notice or an ended incident', () =>
  runInDurableObject(env.RELAY_MONITOR.getByName(crypto.randomUUID()), (_, { storage }) => {
    const db = new Database(storage);
    const queue = new AlertQueue(db);
    const alerting = [{ channel: 'desktop' }, { pagerdutyRoutingKey: 'key', minSeverity: 'info' }];
    const notifiers = createNotifiers(configSchema.parse({ alerting }), {});
    function sentTo(changes) {
      queue.add(anAlert(changes), notifiers);
      const heads = queue.heads();
      for (const { seq } of heads) queue.finish(queue.get(seq), { delivered: true });
      return heads.map(({ channel }) => channel);
    }

    expect(sentTo({ event: 'update', quiet: true })).toEqual([]);
    expect(sentTo({ event: 'trigger' })).toEqual(['desktop', 'pagerduty']);
    expect(sentTo({ event: 'update', quiet: true })).toEqual([]);
    expect(sentTo({ event: 'repeat' })).toEqual(['desktop']);
    expect(sentTo({ event: 'resolve' })).toEqual(['pagerduty']);
    expect(sentTo({ notice: true })).toEqual(['desktop']);
    expect(db.run('SELECT * FROM threads')).toEqual([]);
  }));
