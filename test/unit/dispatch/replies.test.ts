import { expect, it, onTestFinished, vi } from 'vitest';
import { ReplyDispatcher } from '../../../durable-objects/dispatch/replies.ts';
import { RequestBudget } from '../../../durable-objects/request-budget.ts';
import { configSchema } from '../../../src/config/schema.ts';
import { MINUTE, SECOND } from '../../../src/domain/duration.ts';
import { T0 } from '../../support/alerts.ts';
import { startServer } from '../../support/loopback.ts';

it('reads the reply topic in short requests, from where it left off, and only while a dialog waits', async () => {
  const ntfy = await startServer(() => new Response('{"id":"m1","message":"not a token"}\n'));
  vi.useFakeTimers({ toFake: ['Date'], now: T0 });
  onTestFinished(() => vi.useRealTimers() && ntfy.close());
  const alerting = { ntfyUrl: ntfy.url, ntfyTopic: 'a', ntfyReplyTopic: 'b', ntfyToken: 't' };
  const agent = { name: 'Ada', pending: { id: 'p1', choices: [], answerable: true } };
  const incidents = [{ incident: { id: 'main~1' }, dialog: { id: 'p1', shownAt: T0, answerable: true } }];
  const budget = new RequestBudget();
  budget.renew(45);
  const replies = new ReplyDispatcher({
    env: { TRACKER_TOKEN: 'secret' },
    journal: { document: { fleet: { agents: [agent], incidents } }, saveDocument() {} },
    settings: { worldOf: () => ({ config: configSchema.parse({ alerting }) }) },
    budget,
  });
  async function gapAfterWakingAt(time) {
    vi.setSystemTime(T0 + time);
    await Promise.all(replies.start({ id: 'main' }));
    return replies.dueAt() - Date.now();
  }

  expect(await gapAfterWakingAt(0)).toBe(5 * SECOND);
  expect(await gapAfterWakingAt(SECOND)).toBe(4 * SECOND);
  expect(await gapAfterWakingAt(6 * MINUTE)).toBe(20 * SECOND);
  agent.pending = undefined;
  expect(await gapAfterWakingAt(7 * MINUTE)).toBe(Infinity);
  expect(ntfy.requests.map(({ url }) => url)).toEqual(['/b/json?poll=1&since=all', '/b/json?poll=1&since=m1']);
});
